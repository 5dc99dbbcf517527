// The commands that the host has described, and any others that the log names.
import { COMMAND_NAME_BYTES, MAX_COMMANDS, Role } from '../../src/kernel/log-contract';
import { KEEP_FIRST, LOWER_CASE } from '../bytes';
import { PADDING } from '../tally/batch';
import { NAME_TABLE_BYTES, NameTable, NOT_FOUND } from '../tally/name-table';
import { Arguments } from './arguments';

const UPPER_A: u8 = 0x41;
const BAR: u8 = 0x7c;
const RECORD_BYTES: u32 = 64;

/** The name being looked up, in lower case. The host writes here too. */
export const COMMAND_NAME: usize = memory.data(2 * COMMAND_NAME_BYTES + 2 * PADDING, 64) + PADDING;
const NAMES = changetype<NameTable>(memory.data(NAME_TABLE_BYTES, 64));
const RECORDS = memory.data(MAX_COMMANDS * RECORD_BYTES, 64);

/** By a hash of a name of under 16 bytes as it was written: that name, and then its command. */
const RECENT_BITS: u32 = 9;
const RECENT = memory.data(32 << RECENT_BITS, 64);

@unmanaged
export class Command {
  calls: f64;
  bytes: f64;
  rule: i32;
  first: i32;
  last: i32;
  step: i32;
  role: i32;
  isWrite: u32;

  @inline static at(number: u32): Command {
    return changetype<Command>(RECORDS + number * RECORD_BYTES);
  }
  @inline number(): u32 {
    return <u32>(changetype<usize>(this) - RECORDS) / RECORD_BYTES;
  }
}

export function clearCommands(): void {
  NAMES.clear();
  memory.fill(RECORDS, 0, MAX_COMMANDS * RECORD_BYTES);
  memory.fill(RECENT, 0, 32 << RECENT_BITS);
}

/** Takes its name from COMMAND_NAME. */
export function addCommand(
  length: u32,
  rule: i32,
  first: i32,
  last: i32,
  step: i32,
  role: i32,
  isWrite: bool,
): void {
  const command = Command.at(NAMES.numberOf(COMMAND_NAME, length));
  command.rule = rule;
  command.first = first;
  command.last = last;
  command.step = step;
  command.role = role;
  command.isWrite = <u32>isWrite;
}

export function commandCount(): u32 {
  return NAMES.count;
}

/** Each name ends where the next starts. */
export function commandNameStart(number: u32): usize {
  return NAMES.start(number);
}

export function commandCalls(number: u32): f64 {
  return Command.at(number).calls;
}

export function commandBytes(number: u32): f64 {
  return Command.at(number).bytes;
}

/** That of the line that was split last. */
export function findCommand(): Command {
  const length = <u32>(Arguments.end(0) - Arguments.start(0));
  if (length - 1 >= 15) return lookUp();
  const name = v128.and(v128.load(Arguments.start(0)), v128.load(KEEP_FIRST - length));
  const hash = <u64>(i64x2.extract_lane(name, 0) + i64x2.extract_lane(name, 1)) * 0x9e3779b97f4a7c15;
  const recent = RECENT + ((<u32>(hash >> (64 - RECENT_BITS))) << 5);
  if (!v128.any_true(v128.xor(name, v128.load(recent))) && load<u32>(recent, 16) !== 0)
    return load<Command>(recent, 16);
  const command = lookUp();
  if (commandNameLength(command) === length && command.role !== Role.HasSubcommands) {
    v128.store(recent, name);
    store<Command>(recent, command, 16);
  }
  return command;
}

function commandNameLength(command: Command): u32 {
  return <u32>(NAMES.start(command.number() + 1) - NAMES.start(command.number()));
}

function lookUp(): Command {
  const length = writeLowerCase(0, COMMAND_NAME);
  const number =
    NAMES.count < MAX_COMMANDS ? <i32>NAMES.numberOf(COMMAND_NAME, length) : NAMES.find(COMMAND_NAME, length);
  const command = Command.at(max(number, 0));
  if (command.role !== Role.HasSubcommands || Arguments.count() < 2) return command;
  store<u8>(COMMAND_NAME + length, BAR);
  const subcommand = NAMES.find(COMMAND_NAME, length + 1 + writeLowerCase(1, COMMAND_NAME + length + 1));
  return subcommand === NOT_FOUND ? command : Command.at(subcommand);
}

/** Returns the length. */
function writeLowerCase(argument: u32, to: usize): u32 {
  const start = Arguments.start(argument);
  const length = min(<u32>(Arguments.end(argument) - start), COMMAND_NAME_BYTES);
  for (let offset: u32 = 0; offset < length; offset += 16) {
    const bytes = v128.load(start + offset);
    const isUpper = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(UPPER_A)), i8x16.splat(26));
    v128.store(to + offset, v128.or(bytes, v128.and(isUpper, i8x16.splat(LOWER_CASE))));
  }
  return length;
}
