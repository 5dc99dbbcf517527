// Generates src/servers/command-table.ts from the replies of real servers to COMMAND.

/** Their keys follow a keyword, which the servers find with code of their own that no reply describes. */
const KEYWORD_RULES = {
  xread: 'streams',
  xreadgroup: 'streams',
  sort: 'sort',
  sort_ro: 'sort',
  georadius: 'georadius',
  georadiusbymember: 'georadius',
  migrate: 'migrate',
  stralgo: 'stralgo',
};

const WIDTH = 108;

const fields = (list) =>
  Object.fromEntries(list.flatMap((item, at) => (at % 2 ? [] : [[item, list[at + 1]]])));

/** A server's commands and subcommands. Redis 6 lists neither subcommands nor key specifications. */
export async function listCommands(client) {
  const entries = (await client.call('COMMAND')).flatMap((entry) => [entry, ...(entry[9] ?? [])]);
  return entries.map(([name, arity, flags, first, last, step, categories, , specs = []]) => ({
    name: name.toLowerCase(),
    arity,
    flags,
    categories,
    range: [first, last, step],
    specs: specs.map(fields),
  }));
}

function keyRule({ name, flags, range, specs }) {
  if (KEYWORD_RULES[name]) return KEYWORD_RULES[name];
  // A shard channel is no key, but a cluster routes it like one.
  const isRouted = flags.includes('pubsub') || !specs.some((spec) => spec.flags.includes('not_key'));
  if (!flags.includes('movablekeys')) return range[0] > 0 && isRouted ? `range ${range.join(' ')}` : 'none';

  const [search, find] = [specs.at(-1).begin_search, specs.at(-1).find_keys].map(fields);
  const { keynumidx, firstkey, keystep } = fields(find.spec);
  if (search.type !== 'index' || keynumidx !== 0 || firstkey !== 1 || range[0] !== specs.length - 1)
    throw new Error(`The keys of ${name} need a rule of their own.`);
  return `${specs.length > 1 ? 'stored' : 'counted'} ${fields(search.spec).index} 0 ${keystep}`;
}

function access({ flags, categories }, rule) {
  if (flags.includes('readonly')) return 'read';
  return flags.includes('write') || (categories.includes('@scripting') && rule !== 'none')
    ? 'write'
    : 'other';
}

function wrap(names) {
  return `${names.join(' ')} `.match(new RegExp(`\\S.{0,${WIDTH - 3}}(?= )`, 'g')).map((line) => `  ${line}`);
}

/** `lists` has the commands of each build. Where builds differ, the first one counts. */
export function commandTableSource(lists: Record<string, Awaited<ReturnType<typeof listCommands>>>) {
  const commands = new Map(
    Object.values(lists)
      .flat()
      .toReversed()
      .map((command) => [command.name, command]),
  );
  const groups = Map.groupBy(
    [...commands.keys()].sort((a, b) => (a < b ? -1 : 1)),
    (name) => {
      const rule = keyRule(commands.get(name));
      return `${access(commands.get(name), rule)} ${rule}:`;
    },
  );
  return [
    `// Generated from ${Object.keys(lists).join(', ')}. commands.ts explains the notation.`,
    '// To write it again: npx vitest run test/servers/commands.test.ts --update',
    'export const COMMAND_TABLE = `',
    ...[...groups.keys()]
      .map(String)
      .sort()
      .flatMap((heading) => [heading, ...wrap(groups.get(heading))]),
    '`;',
    '',
  ].join('\n');
}
