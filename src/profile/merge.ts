// Many profiles into one, without counting keys twice.
import { isDeepStrictEqual } from 'node:util';
import type { Warning } from '../model/errors.ts';
import { InputError } from '../model/errors.ts';
import { OverlapCheck } from './overlap.ts';
import type { Profile, Source, Traffic } from './profile.ts';
import type { Scope } from './scope.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import { CountsSum } from './sum-counts.ts';
import { addPerSlot } from './sum-slots.ts';
import type { SlotRange } from '../model/slots.ts';
import { requireComplete } from './profile.ts';

export interface MergeOptions {
  /** Adds up inputs even if they hold the same keys, as when each copy will be kept. */
  allowOverlap?: boolean;
}

/** Adds profiles one at a time, so that a thousand of them are never in memory together. */
export class ProfileSum {
  readonly #counts = new CountsSum();
  readonly #sources: Source[] = [];
  readonly #warnings: Warning[] = [];
  readonly #overlap?: OverlapCheck;
  readonly #slotSets = new Map<string, SlotRange[]>();
  #first?: { scope: Scope; name: string };
  #wholeCluster = true;
  #redacted?: string;
  #traffic?: Traffic = {
    cpuMicroseconds: new Float64Array(SLOT_COUNT),
    networkBytes: new Float64Array(SLOT_COUNT),
  };

  constructor({ allowOverlap }: MergeOptions = {}) {
    if (!allowOverlap) this.#overlap = new OverlapCheck();
  }

  get largestBytes(): Float64Array {
    return this.#counts.largestBytes;
  }

  /** `file` is where the profile was saved, if it was. */
  add(profile: Profile, file?: string): void {
    const name = file ?? profile.sources[0].name;
    requireComplete(profile, 'merged');
    this.#refuseRedacted(profile, name);
    this.#checkScope(profile.scope, name);
    this.#overlap?.add(profile, file);
    for (const source of profile.sources) this.#sources.push(source);
    this.#counts.add(profile);
    for (const ranges of profile.slotSets ?? []) this.#slotSets.set(String(ranges), ranges);
    this.#warnings.push(...profile.warnings);
    this.#wholeCluster &&= profile.wholeCluster;
    // Traffic from some of the shards would make the others look idle.
    if (!profile.traffic) this.#traffic = undefined;
    else if (this.#traffic) {
      addPerSlot(this.#traffic.cpuMicroseconds, profile.traffic.cpuMicroseconds);
      addPerSlot(this.#traffic.networkBytes, profile.traffic.networkBytes);
    }
  }

  result(): Profile {
    if (!this.#first) throw new InputError('no-input', 'There is nothing to read. Name at least one input.');
    if (!Number.isSafeInteger(this.#sources.reduce((total, { bytes }) => total + bytes, 0))) {
      throw new InputError(
        'total-too-large',
        'The sizes add up to over 8 PiB, the limit. Check that the size column holds bytes.',
      );
    }
    const { sketch: _, ...counts } = this.#counts.result();
    return {
      ...counts,
      ...(this.#slotSets.size > 0 && { slotSets: [...this.#slotSets.values()] }),
      sources: this.#sources,
      scope: this.#first.scope,
      wholeCluster: this.#wholeCluster,
      ...(this.#redacted !== undefined && { redacted: true }),
      ...(this.#traffic && { traffic: this.#traffic }),
      warnings: [...this.#warnings, ...(this.#overlap?.finish() ?? [])],
    };
  }

  #refuseRedacted({ redacted }: Profile, name: string): void {
    if (redacted) this.#redacted = name;
    if (!this.#first || this.#redacted === undefined) return;
    throw new InputError(
      'redacted-merge',
      `${this.#redacted} is redacted, so its names cannot be matched with those of other inputs. Merge first, and give --redact to the last step only.`,
    );
  }

  #checkScope(scope: Scope, name: string): void {
    this.#first ??= { scope, name };
    // The deep comparison loads a module, which a run on one input is spared.
    if (scope === this.#first.scope || isDeepStrictEqual(scope, this.#first.scope)) return;
    throw new InputError(
      'scopes-differ',
      `${this.#first.name} and ${name} were scanned with different filters, groups or prefix settings, so their counts do not add up. Scan both the same way.`,
    );
  }
}

/** One profile for all the keys of several. Refuses those that share a substantial part of their keys. */
export function mergeProfiles(profiles: Iterable<Profile>, options: MergeOptions = {}): Profile {
  const sum = new ProfileSum(options);
  for (const profile of profiles) sum.add(profile);
  return sum.result();
}
