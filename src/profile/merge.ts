// Many profiles into one, without counting a shard twice.
import { isDeepStrictEqual } from 'node:util';
import type { Warning } from '../model/errors.ts';
import { InputError } from '../model/errors.ts';
import { fingerprint, isTelling } from './fingerprint.ts';
import type { Profile, Source, Traffic } from './profile.ts';
import type { Scope } from './scope.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import { CountsSum } from './sum-counts.ts';
import { addPerSlot } from './sum-slots.ts';
import type { SlotRange } from '../model/slots.ts';
import { requireComplete } from './profile.ts';

/** Adds profiles one at a time, so that a thousand of them are never in memory together. */
export class ProfileSum {
  readonly #counts = new CountsSum();
  readonly #sources: Source[] = [];
  readonly #warnings: Warning[] = [];
  readonly #seen = new Map<string, string>();
  readonly #slotSets = new Map<string, SlotRange[]>();
  #first?: { scope: Scope; name: string };
  #wholeCluster = true;
  #redacted?: string;
  #traffic?: Traffic = {
    cpuMicroseconds: new Float64Array(SLOT_COUNT),
    networkBytes: new Float64Array(SLOT_COUNT),
  };

  get largestBytes(): Float64Array {
    return this.#counts.largestBytes;
  }

  /** `file` is where the profile was saved, if it was. */
  add(profile: Profile, file?: string): void {
    const name = file ?? profile.sources[0].name;
    requireComplete(profile, 'merged');
    this.#refuseRedacted(profile, name);
    this.#checkScope(profile.scope, name);
    for (const source of profile.sources) {
      this.#refuseRepeat(source, file === undefined ? source.name : `${file} (made from ${source.name})`);
      this.#sources.push(source);
    }
    this.#noteSameSlots(profile, name);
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
      warnings: this.#warnings,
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

  /** Not refused, since unrelated servers may hold keys of the same names. */
  #noteSameSlots({ slots }: Profile, name: string): void {
    if (!isTelling(slots.keys)) return;
    const mark = fingerprint(slots.keys);
    const earlier = this.#seen.get(mark);
    if (earlier === undefined) this.#seen.set(mark, name);
    else {
      const message = `${earlier} and ${name} have the same number of keys in every slot, and both are counted. If they are dumps of one server, give only one.`;
      this.#warnings.push({ code: 'same-key-names', message });
    }
  }

  #refuseRepeat(source: Source, name: string): void {
    const marks = [
      [source.keys > 0 && source.fingerprint, 'hold the same keys'],
      // A server that never replicated may write an id of zeros.
      [
        /[^0]/.test(source.replicationId ?? '') && source.replicationId,
        'are copies of one shard (the same repl-id, as with a primary and its replica)',
      ],
      [source.node?.id, 'were read from the same node'],
    ] as const;
    for (const [mark, relation] of marks) {
      if (!mark) continue;
      const earlier = this.#seen.get(relation + mark);
      if (earlier !== undefined) {
        throw new InputError(
          'counted-twice',
          `${earlier} and ${name} ${relation}, so those keys would count twice. Give only one of them.`,
        );
      }
      this.#seen.set(relation + mark, name);
    }
  }
}

/** One profile for all the keys of several. Refuses two of the same shard. */
export function mergeProfiles(profiles: Iterable<Profile>): Profile {
  const sum = new ProfileSum();
  for (const profile of profiles) sum.add(profile);
  return sum.result();
}
