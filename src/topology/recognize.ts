// Whether the start of some input is a topology, for those that expected a key dump.
//
// parse.ts may take a loose sign for a form, since it is told that it has a topology. Here the text is most
// likely keys and may be cut short, so each sign is one that no list of keys shows by chance.
import { typedFields } from './forms/typed.ts';
import { contentLines } from './text.ts';

const TOPOLOGY_SIGNS = [
  // CLUSTER NODES and nodes.conf
  /^\W*[0-9a-f]{40} \S*:\d+\S* [a-z,?]+ (-|[0-9a-f]{40}) \d+ \d+ \d+ (dis)?connected/m,
  // redis-cli --cluster check and info
  />>> Performing Cluster Check|^\S+ \([0-9a-f]{8}\.\.\.\) -> \d+ keys \| \d+ slots|^M: [0-9a-f]{40} \S+\s+slots:/m,
  // CLUSTER SLOTS: piped, then on a terminal, then as JSON or CSV
  /^\d{1,5}\r?\n\d{1,5}\r?\n([\w.:-]*[.:][\w.:-]*|localhost|\?)?\r?\n\d{1,5}\r?\n[0-9a-f]{40}\s/,
  /^ *\d+\) +1\) \(integer\) \d+\s+2\) \(integer\) \d+\s+3\) 1\) /m,
  /^[[\s]*\d+,\s*\d+,[[\s]*("[^"]*"|null),\s*\d+,\s*"[0-9a-f]{40}"/,
  // CLUSTER SHARDS in any form
  /^[\W\d]*slots([\W\d]|integer|empty array)+nodes[\W\d]+id[\W\d]*[0-9a-f]{40}/,
  // nodes.json
  /^\s*\[\s*\{\s*"name":\s*"[0-9a-f]{40}",\s*"host":/,
];

export function looksLikeTopology(text: string): boolean {
  const opening = text.slice(0, 8192);
  return TOPOLOGY_SIGNS.some((sign) => sign.test(opening)) || isTypedTopology(text);
}

/** Every line is a name and slots, and the first and last slots are both there. */
function isTypedTopology(text: string): boolean {
  if (!/[ \t]\d{1,5}-\d/.test(text)) return false;
  const ranges = contentLines(text, '').flatMap((line) => typedFields(line).slice(1));
  const slots = ranges.flatMap((range) => range.split('-'));
  return slots.every((slot) => /^\d{0,5}$/.test(slot)) && slots.includes('0') && slots.includes('16383');
}
