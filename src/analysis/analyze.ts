import { nameFields, toByteString } from '../model/name.ts';
import type { Profile, Source } from '../profile/profile.ts';
import { isFiltered } from '../profile/profile.ts';
import type { Primary, Topology } from '../topology/topology.ts';
import { UNCOVERED, uncoveredSlots } from '../topology/topology.ts';
import { judgeBalance, nodeLoads } from './balance.ts';
import { byExpiry, bySize, byType } from './breakdowns.ts';
import { loadOver, toAmount } from './loads.ts';
import { missingPrimaries, partialDumpWarnings } from './partial-dump.ts';
import { topKeys, topPrefixes, topTags } from './rankings.ts';
import type { Analysis, AnalyzedInput } from './result.ts';
import { heaviestSlots, slotAmounts, slotDetails, slotDistribution } from './slot-load.ts';
import type { Study } from './study.ts';
import { createStudy } from './study.ts';
import { databaseWarnings, repeatWarnings, shortListWarnings, topologyWarnings } from './warnings.ts';

const DEFAULT_TOP = 20;

export interface AnalyzeOptions {
  /** The length of the lists of slots, keys, tags, prefixes and heavy nodes; 20 by default. */
  top?: number;
  /** Adds each slot's owner, largest key and hash tag, for the heat map and the per-slot CSV. */
  slotDetails?: boolean;
}

/** Says which primary is heavy and why. Without a topology it reports on the slots alone. */
export function analyze(profile: Profile, topology?: Topology, options: AnalyzeOptions = {}): Analysis {
  const study = createStudy(profile, topology, options.top ?? DEFAULT_TOP);
  const { amount } = study;
  const missing = missingPrimaries(profile, study.topology);
  const nodes = nodeLoads(study, profile.slots, missing);
  const uncovered = topology && study.owners.includes(UNCOVERED) ? uncoveredSlots(topology) : [];
  const total = loadOver(profile.slots);
  const uncoveredLoad = amount(loadOver(profile.slots, uncovered));
  return {
    kind: 'analysis',
    measure: study.measure,
    top: options.top ?? null,
    totals: {
      ...amount(total),
      roughBytes: study.sized
        ? profile.sources.reduce((sum, { roughBytes = 0 }) => sum + roughBytes, 0)
        : null,
      uncovered: uncoveredLoad,
      outsideDatabase0: amount(profile.outsideDatabase0),
    },
    balance: judgeBalance(study, nodes, missing),
    nodes,
    uncovered,
    migrating: study.topology.migrating,
    distribution: slotDistribution(study.sortedLoads, profile.slots.keys),
    topSlots: heaviestSlots(study, study.top),
    topKeys: topKeys(study, profile.topKeys, 'bytes'),
    longestKeys: topKeys(study, profile.longestKeys, 'elements'),
    topTags: topTags(study),
    topPrefixes: topPrefixes(study),
    untracked: { tag: amount(profile.tags.missed), prefix: amount(profile.prefixes.missed) },
    byType: byType(study),
    bySize: bySize(study),
    byExpiry: byExpiry(study),
    withoutTags: withoutTags(study, missing),
    filter: filter(study),
    inputs: profile.sources.map(analyzedInput),
    warnings: [
      ...profile.warnings,
      ...repeatWarnings(profile),
      ...partialDumpWarnings(missing),
      ...topologyWarnings(study.topology, uncovered, uncoveredLoad),
      ...databaseWarnings(profile),
      ...shortListWarnings(profile, total.keys, study.top),
    ],
    slots: slotAmounts(study, profile.slots),
    ...(options.slotDetails ? { slotDetails: slotDetails(study) } : {}),
  };
}

function withoutTags(study: Study, missing: readonly Primary[]): Analysis['withoutTags'] {
  const { withoutTags: slots, scope } = study.profile;
  if (!slots) return null;
  return {
    tags: (scope.dropTags ?? [])
      .map(toByteString)
      .map((name) => nameFields('tag', { name, nameLength: name.length })),
    distribution: slotDistribution(slots[study.measure].toSorted(), slots.keys),
    nodes: nodeLoads(study, slots, missing).map(({ id, keys, bytes, ratio }) => ({ id, keys, bytes, ratio })),
    slots: slotAmounts(study, slots),
  };
}

function filter({ profile: { scope, filteredOut }, amount }: Study): Analysis['filter'] {
  const { match, databases, types, expired } = scope;
  return isFiltered(scope) ? { match, databases, types, expired, leftOut: amount(filteredOut) } : null;
}

function analyzedInput(source: Source): AnalyzedInput {
  const { name, format, columns, server, takenAt } = source;
  return { name, format, columns, server, takenAt, ...toAmount(source, source.facts.includes('bytes')) };
}
