// What in a log would fail in a cluster, and the hash tags that would cure it.
import { keySlot } from '../model/key-slot.ts';
import { type ByteString, compareNames, type Name, nameFields, toBytes } from '../model/name.ts';
import type { Prefix } from '../profile/prefix-tree.ts';
import { DEFAULT_DELIMITER, type Scope } from '../profile/scope.ts';
import type { Finding, LogCounts } from './log-counts.ts';
import type { ExampleKey, FailingGroup, Failures, TrafficReport } from './result.ts';

type Readiness = Pick<TrafficReport, 'crossSlot' | 'undeclaredKeys' | 'otherDatabases' | 'limitedCommands'>;

/** A finding, with the prefix of each key in its example. */
interface Matched extends Finding {
  patterns: Name[];
}

/** Each answers for, or changes, only the node that gets it. */
const ONE_NODE = new Set(
  'keys scan dbsize randomkey flushdb flushall script|load script|exists script|flush function|load function|delete function|flush function|restore pubsub|channels pubsub|numsub pubsub|numpat'.split(
    ' ',
  ),
);
const REFUSED = new Set(['move', 'swapdb']);

const ANY_KEY: Name = { name: '*' as ByteString, nameLength: 1 };
/** What joins the words of one id, such as a UUID or an e-mail address. */
const JOINER = /^[-._@]$/;

export function judgeReadiness(counts: LogCounts, tree: Prefix[], scope: Scope, top: number): Readiness {
  const prefixOf = prefixFinder(tree, scope.prefixDelimiter ?? DEFAULT_DELIMITER);
  const matched = counts.findings.map((finding) => ({
    ...finding,
    patterns: finding.example.keys.map(prefixOf),
  }));
  const failures = (wanted: Finding['kind']): Failures => {
    const findings = matched.filter(({ kind }) => kind === wanted);
    const alike = Map.groupBy(findings, (finding) =>
      JSON.stringify([finding.command, distinctPatterns(finding)]),
    );
    const groups = [...alike.values()].sort((a, b) => countOf(b) - countOf(a));
    return { commands: countOf(findings), groups: groups.slice(0, top).map(failingGroup) };
  };
  const limited: Readiness['limitedCommands'] = [...counts.commands]
    .filter(([command]) => ONE_NODE.has(command) || REFUSED.has(command))
    .map(([command, { calls }]) => ({
      command,
      commands: calls,
      limit: REFUSED.has(command) ? 'refused' : 'one-node',
    }));
  limited.push(
    { command: 'copy with db', commands: counts.copiesToDatabase, limit: 'refused' },
    { command: 'sort with by or get', commands: counts.sortsByPattern, limit: 'same-slot' },
  );
  return {
    crossSlot: failures('cross-slot'),
    undeclaredKeys: failures('undeclared-keys'),
    otherDatabases: [...counts.databases]
      .filter(([database]) => database !== 0)
      .map(([database, commands]) => ({ database, commands }))
      .sort((a, b) => a.database - b.database),
    limitedCommands: limited.filter(({ commands }) => commands > 0).sort((a, b) => b.commands - a.commands),
  };
}

function countOf(findings: readonly Finding[]): number {
  return findings.reduce((total, { count }) => total + count, 0);
}

function distinctPatterns({ patterns }: Matched): Name[] {
  return [...new Set(patterns)].sort(compareNames).map(({ name, nameLength }) => ({ name, nameLength }));
}

/** Makes a function that finds the prefix under which a key was counted: of those that fit, the most exact. */
function prefixFinder(tree: Prefix[], delimiter: string): (key: Name) => Name {
  const expressions = new Map<Prefix, RegExp>();
  const withinSegment = `[^${RegExp.escape(delimiter)}]*`;
  const fits = (prefix: Prefix, key: string): boolean =>
    expressions
      .getOrInsertComputed(prefix, ({ name }) => {
        const source = name.replace(/\\.|[^]/gs, (part, at: number) => {
          if (part === '*') return at === name.length - 1 ? '.*' : withinSegment;
          return part === '?' ? '.' : RegExp.escape(part.at(-1)!);
        });
        return new RegExp(`^${source}$`, 's');
      })
      .test(key);
  const exactness = ({ name }: Prefix): number => name.replaceAll('*', '').length;
  const sorted = new Map<Prefix[], Prefix[]>();
  const find = (prefixes: Prefix[], key: string): Prefix | undefined => {
    for (const prefix of sorted.getOrInsertComputed(prefixes, () =>
      prefixes.toSorted((a, b) => exactness(b) - exactness(a)),
    )) {
      const leaf = fits(prefix, key) && (prefix.children.length > 0 ? find(prefix.children, key) : prefix);
      if (leaf) return leaf;
    }
    return undefined;
  };
  return ({ name }) => find(tree, name) ?? ANY_KEY;
}

function failingGroup(findings: Matched[]): FailingGroup {
  const commonest = findings.toSorted((a, b) => b.count - a.count);
  const [{ command, example }] = commonest;
  const cures = commonest.flatMap((finding) => cureOf(finding) ?? []);
  const commands = countOf(findings);
  const cured = cures.reduce((total, cure) => total + (cure.shape === cures[0].shape ? cure.commands : 0), 0);
  return {
    command: toBytes(command).toString(),
    patterns: distinctPatterns(findings[0]).map((pattern) => nameFields('pattern', pattern)),
    commands,
    example: example.keys.length > 0 ? { ...example, keys: example.keys.map(exampleKey) } : null,
    // Where only a few share an id, they do so by chance.
    cure: 2 * cured > commands ? { keys: cures[0].keys, commands: cured } : null,
  };
}

function exampleKey(key: Name & { slot: number }): ExampleKey {
  return { ...nameFields('key', key), slot: key.slot };
}

/** `shape` is the same for findings that one renaming would cure. */
function cureOf(finding: Matched): { shape: string; keys: ExampleKey[]; commands: number } | undefined {
  const { example, patterns, count } = finding;
  const id = sharedIds(finding).at(-1);
  if (id === undefined || example.keys.some(({ name, nameLength }) => name.length < nameLength))
    return undefined;
  const place = wholeWord(id);
  const tagged = example.keys.map(
    ({ name }) => name.replace(/[{}]/g, '').replace(place, '{$&}') as ByteString,
  );
  const keys = tagged.map((name) =>
    exampleKey({ name, nameLength: name.length, slot: keySlot(toBytes(name)) }),
  );
  if (keys.some(({ slot }) => slot !== keys[0].slot)) return undefined;
  const places = tagged.map(
    (name, index) => `${patterns[index].name} ${name.split('{')[0].match(/\W|_/g)?.length}`,
  );
  return { shape: [...new Set(places)].sort().join(), keys, commands: count };
}

/** The shared words that stand where the first key's pattern has a `*`, and are joined alike in all the keys. */
function sharedIds({ example: { keys }, patterns, sharedWords }: Matched): string[] {
  const spans: [number, number][] = [];
  const textOf = (start: number, end: number): string => keys[0].name.slice(start, end);
  const isInAll = (text: string): boolean => keys.every(({ name }) => wholeWord(text).test(name));
  for (const [start, end] of sharedWords) {
    if (wholeWord(textOf(start, end)).test(patterns[0].name)) continue;
    const last = spans.at(-1);
    if (last && JOINER.test(textOf(last[1], start)) && isInAll(textOf(last[0], end))) last[1] = end;
    else spans.push([start, end]);
  }
  return spans.map(([start, end]) => textOf(start, end));
}

function wholeWord(text: string): RegExp {
  return new RegExp(`(?<![\\dA-Za-z\\x80-\\xff])${RegExp.escape(text)}(?![\\dA-Za-z\\x80-\\xff])`);
}
