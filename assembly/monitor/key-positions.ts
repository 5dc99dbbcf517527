// Which arguments are keys. Each rule finds those that a cluster node would route the command by.
import { KeyRuleCode } from '../../src/kernel/log-contract';
import { Bytes, STAR } from '../bytes';
import { Arguments } from './arguments';
import { Command } from './commands';

/** The keys are a run of arguments, and at most one more that lies apart from them. */
export class KeyPositions {
  static first: u32;
  static step: u32;
  static run: u32;
  /** 0 if there is none. */
  static apart: u32;
  /** Whether a SORT reads further keys through BY or GET. */
  static usesPatterns: bool;

  @inline static count(): u32 {
    return KeyPositions.run + <u32>(KeyPositions.apart !== 0);
  }

  /** In the order of the arguments. */
  @inline static at(index: u32): u32 {
    const apart = KeyPositions.apart;
    if (apart !== 0 && apart < KeyPositions.first) {
      return index === 0 ? apart : KeyPositions.first + (index - 1) * KeyPositions.step;
    }
    return index < KeyPositions.run ? KeyPositions.first + index * KeyPositions.step : apart;
  }
}

/** `count` is the number of arguments that can be looked at. */
export function findKeys(command: Command, count: i32): void {
  KeyPositions.apart = 0;
  KeyPositions.usesPatterns = false;
  if (command.rule === KeyRuleCode.Range) {
    const last = command.last < 0 ? count + command.last : command.last;
    const span = last - command.first;
    setRun(
      command.first,
      command.step,
      span < 0 || last >= count ? 0 : span === 0 ? 1 : span / command.step + 1,
    );
    return;
  }
  setRun(1, 1, 0);
  if (command.rule === KeyRuleCode.Counted || command.rule === KeyRuleCode.Stored)
    findCounted(command, count);
  else if (command.rule === KeyRuleCode.Streams) findStreams(count);
  else if (command.rule === KeyRuleCode.Sort) findSorted(command, count);
  else if (command.rule === KeyRuleCode.Georadius) findGeoradius(count);
  else if (command.rule === KeyRuleCode.Migrate) findMigrated(count);
  else if (command.rule === KeyRuleCode.Stralgo) findStralgo(count);
}

/** Whether its keys are known from its first `count` arguments alone. */
export function hasKeysWithin(command: Command, count: i32): bool {
  if (command.rule === KeyRuleCode.Counted || command.rule === KeyRuleCode.Stored)
    return command.first < count && Arguments.number(command.first) * command.step < count - command.first;
  return (
    command.rule === KeyRuleCode.None ||
    (command.rule === KeyRuleCode.Range && <u32>command.last < <u32>count)
  );
}

function setRun(first: i32, step: i32, run: i32): void {
  KeyPositions.first = first;
  KeyPositions.step = step;
  KeyPositions.run = run;
}

function findCounted(command: Command, count: i32): void {
  if (!hasKeysWithin(command, count)) return;
  const keys = <i32>Arguments.number(command.first);
  setRun(command.first + 1, command.step, keys);
  if (keys > 0 && command.rule === KeyRuleCode.Stored) KeyPositions.apart = 1;
}

/** After STREAMS come the keys, and then an id for each. A group or a consumer may be called `streams` too. */
function findStreams(count: i32): void {
  let at = 1;
  while (at < count && !Arguments.is(at, 'streams')) at += Arguments.is(at, 'group') ? 3 : 1;
  const rest = count - at - 1;
  if (rest > 0 && rest % 2 === 0) setRun(at + 1, 1, rest / 2);
}

function findSorted(command: Command, count: i32): void {
  setRun(1, 1, <i32>(count > 1));
  for (let at = 2; at + 1 < count; at++) {
    if (Arguments.is(at, 'limit')) at += 2;
    else if (Arguments.is(at, 'store') && command.isWrite) KeyPositions.apart = at + 1;
    else if (Arguments.is(at, 'by') || Arguments.is(at, 'get')) {
      const end = Arguments.end(++at);
      if (Bytes.find(Arguments.start(at), end, STAR) < end) KeyPositions.usesPatterns = true;
    }
  }
}

function findGeoradius(count: i32): void {
  setRun(1, 1, <i32>(count > 1));
  for (let at = 5; at + 1 < count; at++) {
    if (Arguments.is(at, 'store') || Arguments.is(at, 'storedist')) KeyPositions.apart = ++at;
  }
}

/** Either argument 3 is the key, or it is empty and the keys follow KEYS. */
function findMigrated(count: i32): void {
  setRun(3, 1, <i32>(count > 3));
  for (let at = 6; at < count; at++) {
    if (Arguments.is(at, 'auth')) at += 1;
    else if (Arguments.is(at, 'auth2')) at += 2;
    else if (Arguments.is(at, 'keys')) {
      setRun(at + 1, 1, Arguments.start(3) === Arguments.end(3) ? count - at - 1 : 0);
      return;
    }
  }
}

function findStralgo(count: i32): void {
  let at = 1;
  while (at < count && !Arguments.is(at, 'keys') && !Arguments.is(at, 'strings')) at++;
  if (at + 2 < count && Arguments.is(at, 'keys')) setRun(at + 1, 1, 2);
}
