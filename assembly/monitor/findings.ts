// Counts what would fail in a cluster, by its kind, its command and the patterns of its keys.
// The first of each is kept as the example, in the form that `FindingField` describes.
import { KEPT_NAME_BYTES } from '../../src/kernel/contract';
import { ExampleField, FindingField, MAX_COMMANDS } from '../../src/kernel/log-contract';
import { PATTERN, writePattern } from '../tally/prefixes';
import { hashOf } from './hash-set';
import { KEPT_KEYS, KEY_GROUP_BYTES, KeyGroup } from './key-group';

/** Past either limit, findings with new patterns are counted by kind and command alone. */
const MOST_FINDINGS: u32 = 8192;
const MOST_BYTES: u32 = 2 << 20;

/** A cell has a finding's signature, and then its address. */
const INDEX_BITS: u32 = 15;
const INDEX = memory.data(16 << INDEX_BITS, 64);
export const FINDINGS = memory.data(MOST_BYTES + KEY_GROUP_BYTES + 2 * MAX_COMMANDS * FindingField.SIZE, 64);
export let findingsEnd: usize;
let count: u32;

const PATTERN_HASHES = memory.data((KEPT_KEYS + 1) * 8, 64);

export function clearFindings(): void {
  if (count > 0) memory.fill(INDEX, 0, 16 << INDEX_BITS);
  count = 0;
  findingsEnd = FINDINGS;
}

export function countFinding(kind: i32, group: KeyGroup): void {
  const bare = <u64>(1 + kind + 2 * group.command) * 0x9e3779b97f4a7c15;
  let signature = bare + <u64>group.sharedWords * 0xd6e8feb86659fd93;
  // The example has a key for each pattern, and two keys in different slots.
  let shown: u32 = 1 << group.stray;
  for (let index: u32 = 0; index < group.keyCount; index++) {
    const name = group.key(index) + ExampleField.SIZE;
    const length = writePattern(name, name + load<u32>(group.key(index), ExampleField.NameLength));
    const hash = hashOf(PATTERN, PATTERN + length);
    store<u64>(index << 3, hash, PATTERN_HASHES);
    let first: u32 = 0;
    while (load<u64>(first << 3, PATTERN_HASHES) !== hash) first++;
    if (first < index) continue;
    shown |= 1 << index;
    // The shared words are numbered within the first key, so its pattern is told from the others.
    signature += index === 0 ? rotl(hash, 17) : hash;
  }

  let cell = cellFor(signature);
  if (load<u32>(cell, 8) === 0 && (count >= MOST_FINDINGS || findingsEnd - FINDINGS >= MOST_BYTES)) {
    cell = cellFor((signature = bare));
    shown = 0;
  }
  if (load<u32>(cell, 8) === 0) {
    store<u64>(cell, signature);
    store<u32>(cell, findingsEnd, 8);
    append(kind, group, shown, signature);
  }
  const finding = load<u32>(cell, 8);
  store<f64>(finding, load<f64>(finding, FindingField.Count) + 1, FindingField.Count);
}

function cellFor(signature: u64): usize {
  let index = <u32>(signature >> (64 - INDEX_BITS));
  let cell: usize;
  do cell = INDEX + ((index++ & ((1 << INDEX_BITS) - 1)) << 4);
  while (load<u32>(cell, 8) !== 0 && load<u64>(cell) !== signature);
  return cell;
}

/** `shown` has a bit for each of the group's keys that goes into the example. */
function append(kind: i32, group: KeyGroup, shown: u32, signature: u64): void {
  const finding = findingsEnd;
  store<f64>(finding, 0, FindingField.Count);
  store<f64>(finding, group.line, FindingField.Line);
  store<u32>(finding, kind, FindingField.Kind);
  store<u32>(finding, group.command, FindingField.Command);
  store<u32>(finding, group.sharedWords, FindingField.SharedWords);
  store<u32>(finding, popcnt(shown), FindingField.KeyCount);
  store<u64>(finding, signature, FindingField.Signature);
  findingsEnd += FindingField.SIZE;
  for (; shown !== 0; shown &= shown - 1) {
    const key = group.key(ctz(shown));
    const bytes = ExampleField.SIZE + min(load<u32>(key, ExampleField.NameLength), KEPT_NAME_BYTES);
    memory.copy(findingsEnd, key, bytes);
    findingsEnd += bytes;
  }
  count++;
}
