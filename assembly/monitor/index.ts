// Reads the lines that MONITOR prints: `1700000000.123456 [0 10.0.0.9:50000] "SET" "user:1" "Ann"`.
//
// A line is split (arguments.ts), its command is looked up (commands.ts), and its keys are found (key-positions.ts)
// and tallied (uses.ts). Keys that must share a slot are gathered (key-group.ts), and counted if they do not
// (findings.ts). A server logs MULTI when it arrives, and the transaction's commands only once EXEC runs them. It
// logs a script's commands right after the script, with `lua` for their client.
import {
  DATABASE_COUNT,
  FindingKind,
  LogFigure,
  LogStop,
  MAX_ARGUMENTS,
  Role,
} from '../../src/kernel/log-contract';
import { Bytes, DOT, OPEN_PARENTHESIS, PLUS, SPACE, ZERO } from '../bytes';
import { skipDigits, valueOfDigits } from '../cells/digits';
import { MAX_KEY_BYTES, SLOT_COUNT } from '../limits';
import { slotOfKey } from '../slot';
import { Batch } from '../tally/batch';
import { Arguments, splitLine } from './arguments';
import { clearCommands, Command, findCommand } from './commands';
import { clearFindings, countFinding } from './findings';
import { hashOf, KEY_SET_BYTES, KeySet, WaitingClients } from './hash-set';
import { KEY_GROUP_BYTES, KeyGroup } from './key-group';
import { findKeys, hasKeysWithin, KeyPositions } from './key-positions';
import { clearUses, countUses, increase, Uses } from './uses';

const OPEN_BRACKET: u8 = 0x5b;
const QUESTION_MARK: u8 = 0x3f;
/** `lua]` and `unix`, as they are loaded. */
const LUA: u32 = 0x5d61756c;
const UNIX: u32 = 0x78696e75;
const TRANSACTION_COUNT: u32 = 64;

export const LOG_FIGURES = memory.data(LogFigure.LENGTH * 8, 64);
/** Doubles: the commands with keys in each database. */
export const DATABASE_COMMANDS = memory.data(DATABASE_COUNT * 8, 64);

const COMMAND_KEYS = changetype<KeySet>(memory.data(KEY_SET_BYTES, 64));
const DECLARED_KEYS = changetype<KeySet>(memory.data(KEY_SET_BYTES, 64));
const COMMAND = changetype<KeyGroup>(memory.data(KEY_GROUP_BYTES, 64));
const UNDECLARED = changetype<KeyGroup>(memory.data(KEY_GROUP_BYTES, 64));
/** By a hash of the client. A server runs one transaction at a time, so a few are plenty. */
const TRANSACTIONS = memory.data(TRANSACTION_COUNT * KEY_GROUP_BYTES, 64);
/** For each slot, the number of the last line that named it among several keys, as a double. */
const SLOT_LINES = memory.data(SLOT_COUNT * 8, 64);

export let logStop: i32;
/** How many lines have been read. */
export let logLines: f64;

/** Lines before the part that is to be counted are read too, to learn which transactions and scripts are open. */
let isCounting: bool;
let hasSeenClient: bool;
let isInScript: bool;
let multiNumber: u32;

// Of the line being read.
let database: u32;
let client: usize;
let omittedBytes: f64;
let isCut: bool;

/** Call it after `beginTally`, and then describe the commands with `addCommand`. */
export function beginLog(): void {
  clearCommands();
  clearFindings();
  clearUses();
  WaitingClients.clear();
  memory.fill(LOG_FIGURES, 0, LogFigure.LENGTH * 8);
  memory.fill(DATABASE_COMMANDS, 0, DATABASE_COUNT * 8);
  memory.fill(SLOT_LINES, 0, SLOT_COUNT * 8);
  for (let index: u32 = 0; index < TRANSACTION_COUNT; index++) transactionOf((<u64>index) << 32).owner = 0;
  logLines = 0;
  hasSeenClient = isInScript = false;
}

/** Reads whole lines, and returns the address of the first that it did not read. `logStop` then says why. */
export function scanLog(start: usize, end: usize, counts: bool): usize {
  isCounting = counts;
  logStop = LogStop.None;
  let at = start;
  let last = start;
  while (at < end) {
    const lineFeed = inline.always(splitLine(at));
    let lastQuote = lineFeed - 1;
    while (lastQuote > at && load<u8>(lastQuote) <= SPACE) lastQuote--;
    if (!Arguments.areWhole(lastQuote) || !inline.always(readHeading(at))) logStop = LogStop.NotACommand;
    else inline.always(readCommand(lastQuote));
    if (logStop !== LogStop.None) break;
    logLines++;
    last = at;
    at = lineFeed + 1;
  }
  countUses();
  if (counts && at > start) {
    if (load<f64>(LogFigure.FirstTime << 3, LOG_FIGURES) === 0) noteTime(LogFigure.FirstTime, start);
    noteTime(LogFigure.LastTime, last);
  }
  return at;
}

/** Reads one line that was too long, from which the host has emptied the long arguments and perhaps cut the last. */
export function scanShortenedLine(start: usize, end: usize, counts: bool, omitted: f64, cut: bool): void {
  omittedBytes = omitted;
  isCut = cut;
  scanLog(start, end, counts);
  omittedBytes = 0;
  isCut = false;
}

/** For a line that the host has dealt with. */
export function skipLogLine(): void {
  logLines++;
}

/** Call it at the end of the log, but not of a part. */
export function endLog(): void {
  endScript();
}

function noteTime(figure: u32, line: usize): void {
  const start = line + <usize>(load<u8>(line) === PLUS);
  const dot = skipDigits(start);
  const microseconds = load<u8>(dot) === DOT ? valueOfDigits(dot + 1, skipDigits(dot + 1)) : 0;
  store<f64>(figure << 3, valueOfDigits(start, dot) + microseconds / 1e6, LOG_FIGURES);
}

/** The time, which has a `+` before it on the wire, and `[database client]`. Redis 2.4 has `(db 1)` or nothing. */
function readHeading(start: usize): bool {
  const firstQuote = Arguments.start(0) - 1;
  const opening = start + ctz(Bytes.matches32(start, Bytes.splat(SPACE))) + 1;
  if (opening > firstQuote || !Bytes.isDigit(load<u8>(start + <usize>(load<u8>(start) === PLUS))))
    return false;
  database = 0;
  client = firstQuote;
  if (opening === firstQuote) return load<u8>(skipDigits(start + 1)) === DOT;
  const isOld = load<u8>(opening) === OPEN_PARENTHESIS;
  let at = opening + (isOld ? 4 : 1);
  if ((!isOld && load<u8>(opening) !== OPEN_BRACKET) || !Bytes.isDigit(load<u8>(at))) return false;
  do database = min(database * 10 + load<u8>(at) - ZERO, DATABASE_COUNT - 1);
  while (Bytes.isDigit(load<u8>(++at)));
  if (!isOld) client = min(at + 1, firstQuote);
  return true;
}

function readCommand(lastQuote: usize): void {
  const command = inline.always(findCommand());
  const count = min(Arguments.count(), MAX_ARGUMENTS);
  if ((isCut || count < Arguments.count()) && !hasKeysWithin(command, count)) {
    logStop = LogStop.KeysLeftOut;
    return;
  }
  inline.always(findKeys(command, count));
  const keys = KeyPositions.count();

  // A module's own calls have no client either. Neither they nor a script's come over the network.
  const isFromScript = load<u32>(client) === LUA;
  const isNested = isFromScript || load<u8>(client) === QUESTION_MARK;
  const bytes = isNested ? 0 : <u64>Arguments.bytes(lastQuote) + <u64>(<i64>omittedBytes);
  let transaction: KeyGroup | null = null;
  if (!isNested) {
    hasSeenClient = true;
    if (isInScript) endScript();
    if (WaitingClients.count > 0 || command.role >= Role.Multi) transaction = followTransaction(command);
    if (command.role === Role.Script) beginScript(command, keys);
  } else if (!hasSeenClient) note(LogFigure.Orphans, 1);

  const checksDeclared = isFromScript && isInScript;
  if (keys > 1 || (keys === 1 && (transaction !== null || isInScript || omittedBytes > 0))) {
    readKeys(command, bytes, transaction, isNested, checksDeclared);
  } else if (keys === 1 && isCounting) {
    checkLength(Uses.read(KeyPositions.at(0)));
    Uses.keep(command.isWrite, bytes);
  }
  if (Uses.isFull()) countUses();
  if (!isCounting) return;

  command.calls++;
  command.bytes += <f64>(<i64>bytes);
  increase(DATABASE_COMMANDS, database, <f64>(keys > 0));
  if (KeyPositions.usesPatterns) note(LogFigure.SortsByPattern, 1);
  if (command.role === Role.Copy && copiesToOtherDatabase(count)) note(LogFigure.CopiesToDatabase, 1);
}

/** Each key gets the bytes of the arguments from it up to the next key. The first gets the rest too. */
function readKeys(
  command: Command,
  bytes: u64,
  transaction: KeyGroup | null,
  isNested: bool,
  checksDeclared: bool,
): void {
  const keys = KeyPositions.count();
  const seen = command.role === Role.Script && !isNested ? DECLARED_KEYS : COMMAND_KEYS;
  seen.reset(keys);
  COMMAND.reset(command.number(), logLines);
  let bytesLeft = bytes;
  let lastRow: u32 = 0;
  for (let index: u32 = 0; index < keys; index++) {
    const upToNext =
      index + 1 < keys && !isNested ? bytes - Arguments.bytesBefore(KeyPositions.at(index + 1)) : 0;
    const ownBytes = bytesLeft - upToNext;
    bytesLeft = upToNext;

    let row = Uses.read(KeyPositions.at(index));
    checkLength(row);
    const hash = hashOf(Batch.keyStart(row), Batch.keyEnd(row));
    if (!seen.add(hash)) {
      Batch.setBytes(lastRow, Batch.bytes(lastRow) + ownBytes);
      continue;
    }
    if (Uses.isFull()) {
      countUses();
      row = Uses.read(KeyPositions.at(index));
    }

    const start = Batch.keyStart(row);
    const end = Batch.keyEnd(row);
    const slot = start === end ? 0 : slotOfKey(start, end);
    if (checksDeclared && !DECLARED_KEYS.has(hash)) UNDECLARED.add(start, end, slot, hash);
    if (!isNested && keys > 1) COMMAND.add(start, end, slot, hash);
    if (transaction) transaction.add(start, end, slot, hash);
    if (!isCounting) continue;
    if (keys > 1) {
      if (load<f64>(slot << 3, SLOT_LINES) === logLines + 1) Uses.repeatSlot(slot, command.isWrite);
      store<f64>(slot << 3, logLines + 1, SLOT_LINES);
    }
    Uses.keep(command.isWrite, ownBytes);
    lastRow = row;
  }

  if (COMMAND.stray === 0) return;
  if (transaction) {
    transaction.crossings++;
    note(LogFigure.UnfinishedCrossings, 1);
  } else if (isCounting) countFinding(FindingKind.CrossSlot, COMMAND);
}

/** In a shortened line, an empty key is one that the host has emptied. */
function checkLength(row: u32): void {
  const length = <u32>(Batch.keyEnd(row) - Batch.keyStart(row));
  if (length > MAX_KEY_BYTES || (length === 0 && omittedBytes > 0)) logStop = LogStop.KeyTooLong;
}

/** Returns the transaction that the command is part of, if any. */
function followTransaction(command: Command): KeyGroup | null {
  const owner = hashOf(client, Arguments.start(0) - 1);
  const transaction = transactionOf(owner);
  if (command.role === Role.Multi) {
    WaitingClients.add(owner);
    multiNumber = command.number();
    if (transaction.owner === owner) transaction.owner = 0;
    return null;
  }
  if (!WaitingClients.has(owner)) {
    if (command.role === Role.Exec) note(LogFigure.Orphans, 1);
    return null;
  }
  if (transaction.owner !== owner) {
    transaction.owner = owner;
    transaction.reset(multiNumber, logLines);
  }
  if (command.role < Role.Multi) return transaction;

  WaitingClients.remove(owner);
  if (command.role === Role.Exec && isCounting && transaction.stray !== 0) {
    note(LogFigure.UnfinishedCrossings, -(<f64>transaction.crossings));
    note(LogFigure.SocketTransactions, <f64>(load<u32>(client) === UNIX));
    countFinding(FindingKind.CrossSlot, transaction);
  }
  return null;
}

function transactionOf(owner: u64): KeyGroup {
  return changetype<KeyGroup>(TRANSACTIONS + (<u32>(owner >> 32) % TRANSACTION_COUNT) * KEY_GROUP_BYTES);
}

function beginScript(command: Command, keys: u32): void {
  isInScript = true;
  if (keys === 0) DECLARED_KEYS.reset(0);
  UNDECLARED.reset(command.number(), logLines);
}

function endScript(): void {
  if (isInScript && isCounting && UNDECLARED.keyCount > 0) {
    UNDECLARED.sharedWords = 0;
    countFinding(FindingKind.UndeclaredKeys, UNDECLARED);
  }
  isInScript = false;
}

function copiesToOtherDatabase(count: u32): bool {
  for (let at: u32 = 3; at + 1 < count; at++)
    if (Arguments.is(at, 'db') && Arguments.number(at + 1) > 0) return true;
  return false;
}

function note(figure: u32, amount: f64): void {
  if (isCounting) increase(LOG_FIGURES, figure, amount);
}
