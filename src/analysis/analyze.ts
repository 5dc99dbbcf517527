// The `analyze` command, as a function of a profile and a topology. It builds one context (context.ts)
// and asks it for each part of the result (result.ts):
//
// - balance.ts compares each primary with its fair share, and causes.ts explains the heavy ones;
// - strays.ts finds the keys that weigh on a primary although it does not own their slots;
// - slot-load.ts describes the slots, whoever owns them;
// - contents.ts ranks keys and hash tags, and breaks the load down by type, size and expiry;
// - usage.ts gives the prefixes and the groups;
// - node-memory.ts gives what a running cluster said of its memory;
// - warnings.ts says what is wrong with the cluster or the input.
//
// slot-lookup.ts stands apart: it is the `slot` command, which needs no profile.
import { nameFields, toByteString } from '../model/name.ts';
import type { Profile, Source, StraySlot } from '../profile/profile.ts';
import { isSampled } from '../profile/profile.ts';
import type { Primary, Topology } from '../topology/topology.ts';
import { UNCOVERED, uncoveredSlots } from '../topology/topology.ts';
import { judgeBalance, nodeLoads } from './balance.ts';
import { byExpiry, bySize, byType, topKeys, topTags } from './contents.ts';
import { loadOver, toAmount } from './loads.ts';
import {
  missingPrimaries,
  partialDumpWarnings,
  databaseWarnings,
  repeatWarnings,
  shortListWarnings,
  strayWarnings,
  topologyWarnings,
} from './warnings.ts';
import { nodeMemory } from './node-memory.ts';
import type { Analysis, AnalyzedInput } from './result.ts';
import { heaviestSlots, slotAmounts, slotDetails, slotDistribution } from './slot-load.ts';
import type { AnalysisContext } from './context.ts';
import { createContext, withHolders } from './context.ts';
import { noLoad } from '../profile/counts.ts';
import { filtersOf, isFiltered } from '../profile/scope.ts';
import { describeUsage, usageWarnings } from './usage.ts';
import { keySlot } from '../model/key-slot.ts';
import { heldLoads, placeKeys, strayHistograms, subtract } from './strays.ts';

const DEFAULT_TOP = 20;

export interface AnalyzeOptions {
  /** The length of the lists of slots, keys, tags, prefixes and heavy nodes; 20 by default. */
  top?: number;
  /** Adds each slot's owner, largest key and hash tag, for the heat map and the per-slot CSV. */
  slotDetails?: boolean;
  /** Lists every prefix in `topPrefixes`, whatever `top` is. */
  allPrefixes?: boolean;
}

/** Says which primary is heavy and why. Without a topology it reports on the slots alone. */
export function analyze(profile: Profile, topology?: Topology, options: AnalyzeOptions = {}): Analysis {
  const whole = createContext(profile, topology, options.top ?? DEFAULT_TOP);
  const { reachable, byPrimary, strays } = placeKeys(profile, whole.topology);
  const context = withHolders(whole, strays);
  const { amount } = context;
  const missing = missingPrimaries(reachable, context.topology);
  const nodes = nodeLoads(context, heldLoads(reachable.slots, context.topology, byPrimary), missing);
  const uncovered = topology && context.owners.includes(UNCOVERED) ? uncoveredSlots(topology) : [];
  const total = loadOver(profile.slots);
  const uncoveredLoad = amount(loadOver(reachable.slots, uncovered));
  const usage = describeUsage(options.allPrefixes ? { ...context, top: Infinity } : context);
  return {
    kind: 'analysis',
    measure: context.measure,
    top: options.top ?? null,
    totals: {
      ...amount(total),
      roughBytes: context.sized
        ? profile.sources.reduce((sum, { roughBytes = 0 }) => sum + roughBytes, 0)
        : null,
      uncovered: uncoveredLoad,
      outsideDatabase0: amount(profile.outsideDatabase0),
    },
    balance: judgeBalance(
      strays.length === 0
        ? whole
        : { ...createContext(reachable, topology, whole.top), measure: whole.measure },
      nodes,
      missing,
    ),
    nodes,
    uncovered,
    migrating: context.topology.migrating,
    memory: nodeMemory(profile),
    sampledKeys: isSampled(profile)
      ? profile.sources.reduce((sum, { sampledKeys = 0 }) => sum + sampledKeys, 0)
      : null,
    strays,
    distribution: slotDistribution(context.sortedLoads, profile.slots.keys),
    topSlots: heaviestSlots(context, context.top),
    topKeys: topKeys(context, profile.topKeys, 'bytes'),
    longestKeys: topKeys(context, profile.longestKeys, 'elements'),
    topTags: topTags(context),
    ...usage,
    untracked: {
      tag: amount(profile.tags.missed),
      prefix: amount(profile.sampledPrefixes?.missed ?? noLoad()),
    },
    byType: byType(context),
    bySize: bySize(context),
    byExpiry: byExpiry(context),
    withoutTags: withoutTags(context, byPrimary, missing),
    filter: filter(context),
    inputs: profile.sources.map(analyzedInput),
    warnings: [
      ...strayWarnings(strays, context.topology),
      ...profile.warnings,
      ...repeatWarnings(profile),
      ...partialDumpWarnings(missing),
      ...topologyWarnings(context.topology, uncovered, uncoveredLoad),
      ...databaseWarnings(profile),
      ...usageWarnings(context, usage),
      ...shortListWarnings(profile, total.keys, context.top),
    ],
    slots: slotAmounts(context, profile.slots),
    ...(options.slotDetails ? { slotDetails: slotDetails(context) } : {}),
  };
}

function withoutTags(
  context: AnalysisContext,
  byPrimary: StraySlot[][],
  missing: readonly Primary[],
): Analysis['withoutTags'] {
  const { withoutTags: slots, scope } = context.profile;
  if (!slots) return null;
  // Strays that lose their tag would be written anew, to the owners of their new slots.
  const dropped = new Set(scope.dropTags?.map((tag) => keySlot(Buffer.from(tag))));
  const staying = byPrimary.map((strays) => strays.filter(({ slot }) => !dropped.has(slot)));
  const stray = strayHistograms(staying.flat());
  const reachable = { keys: subtract(slots.keys, stray.keys), bytes: subtract(slots.bytes, stray.bytes) };
  return {
    tags: (scope.dropTags ?? [])
      .map(toByteString)
      .map((name) => nameFields('tag', { name, nameLength: name.length })),
    distribution: slotDistribution(slots[context.measure].toSorted(), slots.keys),
    nodes: nodeLoads(context, heldLoads(reachable, context.topology, staying), missing).map(
      ({ id, keys, bytes, ratio }) => ({
        id,
        keys,
        bytes,
        ratio,
      }),
    ),
    slots: slotAmounts(context, slots),
  };
}

function filter({ profile: { scope, filteredOut }, amount }: AnalysisContext): Analysis['filter'] {
  if (!isFiltered(scope)) return null;
  const match = scope.match?.length === 1 ? scope.match[0] : scope.match;
  return { ...filtersOf(scope), match, leftOut: amount(filteredOut) };
}

export function analyzedInput(source: Source): AnalyzedInput {
  const { name, format, columns, server, takenAt, moduleTypes } = source;
  return {
    name,
    format,
    columns,
    server,
    takenAt,
    moduleTypes,
    ...toAmount(source, source.facts.includes('bytes')),
  };
}
