// Who owns the memory: the prefixes, as a ranking and as a tree, and the user's groups.
import type { Warning } from '../model/errors.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import { nameFields } from '../model/name.ts';
import { slotsIn } from '../model/slots.ts';
import type { Load } from '../profile/counts.ts';
import { addLoad, noLoad } from '../profile/counts.ts';
import type { Prefix } from '../profile/prefix-tree.ts';
import { leavesOf, prefixTree, samplingMargin } from '../profile/prefix-tree.ts';
import { knows } from '../profile/profile.ts';
import { type Cells, CellSum, forEachCell, toCells } from '../profile/cells.ts';
import { Unpacker } from '../profile/packing.ts';
import type { Usage } from '../profile/usage.ts';
import { cellsByType, coldLoad, loadOf, readUsage, sumUsages, withoutTtl } from '../profile/usage.ts';
import { UNCOVERED } from '../topology/topology.ts';
import type { AnalysisContext } from './context.ts';
import { heavierFirst } from './loads.ts';
import type { Analysis, PrefixBranch, TopPrefix, UsageDetails } from './result.ts';

/** The tree keeps its heaviest branches up to this many, and fewer where each would list very many primaries. */
const MOST_BRANCHES = 1000;
const MOST_NODE_LOADS = 50_000;

const NO_DETAILS: UsageDetails = { withoutTtl: null, cold: null, byType: null, nodes: null };

export function describeUsage(
  context: AnalysisContext,
): Pick<Analysis, 'topPrefixes' | 'prefixTree' | 'groups'> {
  const { profile, measure, top, amount } = context;
  const detailsOf = usageDetails(context);
  // Equals stay in the order of their true names, which a redacted profile keeps too.
  const heavier = (a: Load, b: Load): number => b[measure] - a[measure] || b.keys - a.keys;
  const ranked = (prefixes: Prefix[]): Prefix[] =>
    prefixes.toSorted((a, b) => heavier(a.loads[0], b.loads[0]));
  const toRow = (prefix: Prefix): TopPrefix => ({
    ...nameFields('prefix', prefix),
    ...amount(prefix.loads[0]),
    ...(profile.sampledPrefixes ? NO_DETAILS : detailsOf(prefix.usages[0])),
    missed: amount(prefix.missed[0]),
    margin: amount(prefix.margins[0]),
  });
  const groups = groupRows(context, detailsOf).sort((a, b) => b[measure]! - a[measure]! || b.keys - a.keys);
  if (profile.sampledPrefixes && profile.prefixes.rows.length === 0)
    return { topPrefixes: sampledRows(context), prefixTree: [], groups };

  const tree = prefixTree([profile]);
  // A parent comes before its children and is no lighter, so every branch that is kept has its parent.
  const all = (prefixes: Prefix[]): Prefix[] =>
    prefixes.flatMap((prefix) => [prefix, ...all(prefix.children)]);
  const room = Math.min(MOST_BRANCHES, MOST_NODE_LOADS / context.topology.primaries.length);
  const kept = new Set([...ranked(tree).slice(0, top), ...ranked(all(tree)).slice(0, room)]);
  const toBranch = (prefix: Prefix): PrefixBranch => {
    const leftOut = prefix.children.filter((child) => !kept.has(child));
    return {
      ...toRow(prefix),
      children: branches(prefix.children),
      others: {
        prefixes: leftOut.length,
        ...amount(leftOut.map(({ loads }) => loads[0]).reduce(addLoad, noLoad())),
      },
    };
  };
  const branches = (prefixes: Prefix[]): PrefixBranch[] =>
    ranked(prefixes.filter((prefix) => kept.has(prefix))).map(toBranch);
  return {
    topPrefixes: ranked(leavesOf(tree)).slice(0, top).map(toRow),
    prefixTree: profile.sampledPrefixes ? [] : branches(tree),
    groups,
  };
}

const OFFSET = Symbol('where the usage of a group lies in its table');

/**
 * There may be 65,536 groups, whose details would take most of the memory allowed, and a report reads few of them.
 * So each row works its details out when they are read. They are its own properties, and go along into JSON or a copy.
 */
function groupRows(
  { profile, amount }: AnalysisContext,
  detailsOf: (usages: Usage[]) => UsageDetails,
): Analysis['groups'] {
  const table = new Unpacker(profile.groups);
  let latest = { offset: -1, details: NO_DETAILS };
  const detailsAt = (offset: number): UsageDetails => {
    table.at = offset;
    if (latest.offset !== offset) latest = { offset, details: detailsOf([readUsage(table)]) };
    return latest.details;
  };
  const getters: PropertyDescriptorMap = {};
  for (const field of Object.keys(NO_DETAILS) as (keyof UsageDetails)[]) {
    getters[field] = {
      enumerable: true,
      get(this: { [OFFSET]: number }) {
        return detailsAt(this[OFFSET])[field];
      },
    };
  }
  const rows: Analysis['groups'] = [];
  while (table.hasMore) {
    const [name, offset] = [table.name(), table.at];
    const row = Object.assign(
      {},
      nameFields('name', { name, nameLength: name.length }),
      amount(loadOf(readUsage(table))),
    );
    Object.defineProperty(row, OFFSET, { value: offset });
    rows.push(Object.defineProperties(row, getters) as typeof row & UsageDetails);
  }
  return rows;
}

/** The prefixes of a profile of version 1, as they were stored. */
function sampledRows({ profile, measure, top, amount }: AnalysisContext): TopPrefix[] {
  const sampled = profile.sampledPrefixes!;
  return sampled.entries
    .toSorted(heavierFirst(measure))
    .slice(0, top)
    .map((prefix) => ({
      ...nameFields('prefix', prefix),
      ...amount(prefix),
      ...NO_DETAILS,
      missed: amount(prefix.missed),
      margin: amount(samplingMargin(prefix, sampled)),
    }));
}

/** Makes a function that breaks down the sum of some usages. */
function usageDetails({
  profile,
  topology: { primaries },
  owners,
  measure,
  sized,
  amount,
}: AnalysisContext): (usages: Usage[]) => UsageDetails {
  const [hasExpiry, hasTypes] = [knows(profile, 'expiry'), knows(profile, 'type')];
  // Slots that were counted together can be given to a primary only if it owns them all.
  const fitsTopology = (profile.slotSets ?? []).every((ranges) =>
    slotsIn(ranges).every((slot) => owners[slot] === owners[ranges[0][0]]),
  );
  const sum = new CellSum(primaries.length);
  const withOwners = ({ kinds, places }: Usage): Usage => {
    if (primaries.length === 0) return { kinds, places: toCells([]) };
    if (!places || !fitsTopology) return { kinds };
    forEachCell(places, (slot, keys, bytes) => {
      if (owners[slot] !== UNCOVERED) sum.add(owners[slot], keys, bytes);
    });
    return { kinds, places: sum.take() };
  };

  const nodeLoads = (byOwner: Cells): UsageDetails['nodes'] => {
    const nodes: UsageDetails['nodes'] = [];
    forEachCell(byOwner, (owner, keys, bytes) =>
      nodes.push({ id: primaries[owner].id, keys, bytes: sized ? bytes : null }),
    );
    return nodes;
  };

  const typeLoads = (usage: Usage): UsageDetails['byType'] => {
    const types: UsageDetails['byType'] = [];
    forEachCell(cellsByType(usage), (type, keys, bytes) =>
      types.push({ type: KEY_TYPES[type], keys, bytes: sized ? bytes : null }),
    );
    return types.sort((a, b) => b[measure]! - a[measure]!);
  };

  return (usages) => {
    const usage = sumUsages(usages.map(withOwners));
    const { places } = usage;
    const cold = coldLoad(usage);
    return {
      withoutTtl: hasExpiry ? amount(withoutTtl(usage)) : null,
      cold: cold ? amount(cold) : null,
      byType: hasTypes ? typeLoads(usage) : null,
      nodes: places ? nodeLoads(places) : null,
    };
  };
}

export function usageWarnings(
  { profile }: AnalysisContext,
  { topPrefixes, groups }: Pick<Analysis, 'topPrefixes' | 'groups'>,
): Warning[] {
  if (
    profile.sampledPrefixes ||
    (topPrefixes.every(({ nodes }) => nodes) && groups.every(({ nodes }) => nodes))
  )
    return [];
  const message =
    'The profile does not have the load on each primary for every prefix and group. Their totals are exact. To get it, analyze the dump itself with this topology.';
  return [{ code: 'no-load-by-node', message }];
}
