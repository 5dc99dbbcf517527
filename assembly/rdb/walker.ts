// Goes through a snapshot's records, a window at a time, and stops wherever the host has something to do.
import { Opcode, RdbFault, Stop } from '../../src/kernel/contract';
import { clearModuleTypes } from '../cells/module-types';
import { MAX_KEY_BYTES } from '../limits';
import { FIRST_FREQUENCY, NO_ACCESS, NO_EXPIRY, UNKNOWN_EXPIRY } from '../tally/batch';
import { WINDOW } from '../window';
import { Imports, markImportedSlots } from './imports';
import { Key } from './key';
import { KeyMemory } from './memory/keys';
import { TableMemory } from './memory/tables';
import { KeyBatch } from './key-batch';
import { Records } from './records';
import { readShortStrings } from './short-strings';
import { Text } from './text';
import { readModuleData } from './values/module';
import { ValueType } from './values/read-value';
import { readTemplate, setTemplateCount } from './values/template';
import { FIRST_STEP, Value } from './values/value';
import { Cursor } from './wire/cursor';
import { EntryCounter } from './wire/entry-counter';
import { Str } from './wire/string';

enum Stage {
  Record,
  Value,
  AuxName,
  AuxValue,
  Function,
  ModuleAux,
  Template,
  Metadata,
  ImportJob,
  ImportCount,
  ImportRanges,
}

const VALKEY_HASH_WITH_EXPIRIES: u32 = 22;
const FIRST_VERSION_WITH_TEMPLATES: u32 = 15;
const METADATA_SLOT_BYTES: u64 = 8;

let isValkey = false;
let hasTemplates = false;
let stage = Stage.Record;
let valueType = ValueType.String;
/** Of metadata or of slot ranges. */
let itemsLeft: u64 = 0;

/** `offset` is that of the first record to be read, and `database` the one that is selected there. */
export function beginSnapshot(offset: f64, valkeyFormat: bool, version: u32, database: u32): void {
  isValkey = valkeyFormat;
  hasTemplates = !valkeyFormat && version >= FIRST_VERSION_WITH_TEMPLATES;
  setTemplateCount(0);
  clearModuleTypes();
  Cursor.origin = Cursor.committed = 0;
  Cursor.owed = Records.start = u64(offset);
  Records.areCopied = false;
  Key.database = database;
  KeyBatch.slackBytes = 0;
  Imports.reset();
  expectRecord();
}

function expectRecord(): void {
  stage = Stage.Record;
  Cursor.fault = RdbFault.None;
  EntryCounter.running = false;
  KeyBatch.rows = 0;
  Key.expiresAt = NO_EXPIRY;
  Key.access = NO_ACCESS;
  Key.metadataBytes = 0;
  Text.clearArena();
}

/** Whether a walk that began here would go on as this one does, given the same database. */
export function couldBeginHere(): bool {
  return (
    stage === Stage.Record &&
    Key.expiresAt === NO_EXPIRY &&
    Key.access === NO_ACCESS &&
    Key.metadataBytes === 0 &&
    !Imports.any
  );
}

/** Whether the bytes begin with at least this many whole keys. It spoils the walk that was under way. */
export function tryKeys(start: usize, end: usize, keys: u32): bool {
  expectRecord();
  Cursor.end = end;
  Cursor.owed = 0;
  Cursor.moveTo(start);
  return readRecords(keys) === Stop.None && stage === Stage.Record && Cursor.owed === 0;
}

/** Call it after setting the model's globals. */
export function adoptMemoryModel(): void {
  KeyMemory.forget();
  TableMemory.tabulate();
}

/** The window now holds `length` bytes from `offset`, which is no later than `snapshotOffset()`. */
export function openSnapshotWindow(offset: f64, length: u32): void {
  const ahead = Cursor.offset() - u64(offset);
  const passed = min<u64>(ahead, length);
  Cursor.origin = u64(offset) - WINDOW;
  Cursor.end = WINDOW + length;
  Cursor.owed = ahead - passed;
  Cursor.moveTo(WINDOW + usize(passed));
}

export function walkSnapshot(): i32 {
  let stop = Stop.None;
  while (stop === Stop.None) stop = stage <= Stage.Value ? readRecords(u32.MAX_VALUE) : resumeOpcode();
  if (Cursor.fault !== RdbFault.None) return Stop.Fault;
  if (stop === Stop.NeedsInput || stop === Stop.End) KeyBatch.flush();
  if (stop === Stop.NeedsInput && stage === Stage.Value) Text.hold();
  return stop;
}

function readRecords(mostRows: u32): i32 {
  if (stage === Stage.Value && !Key.readValue(valueType)) return Stop.NeedsInput;
  stage = Stage.Record;
  while (KeyBatch.rows < mostRows) {
    const byte = Cursor.byte();
    if (byte > u32(ValueType.TemplateHash)) {
      const stop = readOpcode(byte);
      if (stop !== Stop.None || stage !== Stage.Record) return stop;
      continue;
    }
    const type = byte <= u32(ValueType.Zset) ? byte : checkedType(byte);
    if (!Key.readName()) return Stop.NeedsInput;
    if (!Key.readValue(type)) {
      valueType = type;
      stage = Stage.Value;
      return Stop.NeedsInput;
    }
    if (type === ValueType.String && !Imports.any) readShortStrings();
  }
  return Stop.None;
}

function checkedType(byte: u32): ValueType {
  if (hasTemplates && (byte === ValueType.PackedTemplateHash || byte === ValueType.TemplateHash)) return byte;
  if (byte === ValueType.UntaggedModule) Cursor.fail(RdbFault.UnsupportedType, byte);
  else if (
    byte === ValueType.Unassigned ||
    byte > (isValkey ? VALKEY_HASH_WITH_EXPIRIES : u32(ValueType.Array))
  )
    Cursor.fail(RdbFault.UnknownType, byte);
  return isValkey && byte === VALKEY_HASH_WITH_EXPIRIES ? ValueType.ValkeyHashWithExpiries : byte;
}

function readOpcode(opcode: u32): i32 {
  Records.opcode = opcode;
  Records.opcodeStart = Cursor.offset();
  switch (opcode) {
    case Opcode.ExpiryMilliseconds:
      return setExpiry(Cursor.milliseconds());
    case Opcode.ExpirySeconds:
      return setExpiry(i64(load<i32>(Cursor.take(4))) * 1000);
    case Opcode.IdleTime:
      return setAccess(i32(min<u64>(Cursor.number(), i32.MAX_VALUE)));
    case Opcode.EnterpriseIdleTime:
    case Opcode.EnterpriseSlot:
      Cursor.number();
      return endRecord();
    case Opcode.Frequency:
      return setAccess(FIRST_FREQUENCY - Cursor.byte());
    case Opcode.SizeHint:
      Cursor.skipNumbers(2);
      return endRecord();
    case Opcode.SlotInfo:
      Cursor.skipNumbers(3);
      return endRecord(Stop.SlotInfo);
    case Opcode.SelectDatabase:
      return selectDatabase(Cursor.index());
    case Opcode.Aux:
      return proceed(Stage.AuxName);
    case Opcode.Function:
      return proceed(Stage.Function);
    case Opcode.ModuleAux:
      Value.step = FIRST_STEP;
      return proceed(Stage.ModuleAux);
    case Opcode.MetadataOrImport:
      if (isValkey) return proceed(Stage.ImportJob);
      itemsLeft = Cursor.count();
      Value.step = FIRST_STEP;
      return proceed(Stage.Metadata);
    case Opcode.End:
      return endRecord(Stop.End);
    case Opcode.HashTemplate:
      if (!hasTemplates) break;
      Value.step = FIRST_STEP;
      return proceed(Stage.Template);
  }
  Cursor.fail(opcode === Opcode.EarlyFunction ? RdbFault.UnsupportedType : RdbFault.UnknownType, opcode);
  return Stop.NeedsInput;
}

/** For the opcodes whose payload takes more than one step. */
function resumeOpcode(): i32 {
  switch (stage) {
    case Stage.AuxName:
      return readText() ? proceed(Stage.AuxValue, Stop.AuxName) : Stop.NeedsInput;
    case Stage.AuxValue:
      return readText() ? endRecord(Stop.AuxValue) : Stop.NeedsInput;
    case Stage.Function:
      return readText() ? endRecord() : Stop.NeedsInput;
    case Stage.ModuleAux:
      return readModuleData(true) ? endRecord() : Stop.NeedsInput;
    case Stage.Template:
      return readTemplate() ? endRecord() : Stop.NeedsInput;
    case Stage.Metadata:
      for (; itemsLeft > 0; itemsLeft--, Key.metadataBytes += METADATA_SLOT_BYTES) {
        if (!readModuleData(false)) return Stop.NeedsInput;
      }
      return proceed(Stage.Record);
    case Stage.ImportJob:
      return Str.pass() ? proceed(Stage.ImportCount) : Stop.NeedsInput;
    case Stage.ImportCount:
      itemsLeft = Cursor.count();
      return proceed(Stage.ImportRanges);
    default:
      for (; itemsLeft > 0; itemsLeft--) if (!readImportRange()) return Stop.NeedsInput;
      return endRecord();
  }
}

/** Commits the step, and goes on to `next`. */
function proceed(next: Stage, stop: i32 = Stop.None): i32 {
  if (!Cursor.commit()) return Stop.NeedsInput;
  stage = next;
  return stop;
}

/** Commits the last step of a record that is no key. */
function endRecord(stop: i32 = Stop.None): i32 {
  if (!Cursor.commit()) return Stop.NeedsInput;
  stage = Stage.Record;
  Records.endOther();
  return stop;
}

/** -1 is no expiry to a server, and the tally gives the lowest number a meaning of its own. */
function setExpiry(milliseconds: i64): i32 {
  if (!Cursor.commit()) return Stop.NeedsInput;
  Key.expiresAt = milliseconds === -1 ? NO_EXPIRY : max(milliseconds, UNKNOWN_EXPIRY + 1);
  return Stop.None;
}

function setAccess(access: i32): i32 {
  if (!Cursor.commit()) return Stop.NeedsInput;
  Key.access = access;
  return Stop.None;
}

function selectDatabase(database: u32): i32 {
  if (endRecord() === Stop.NeedsInput) return Stop.NeedsInput;
  Key.database = database;
  return Stop.None;
}

/** Of an aux field or a function library. One too long to keep is given as an empty one. */
function readText(): bool {
  // A field may set the clock, which holds only for the keys after it.
  KeyBatch.flush();
  Str.open();
  if (Str.length <= MAX_KEY_BYTES) return Text.read();
  Text.end = Text.start;
  return Str.passPayload();
}

function readImportRange(): bool {
  const first = Cursor.index();
  const last = Cursor.index();
  if (Cursor.at > Cursor.end) return false;
  return markImportedSlots(first, last) ? Cursor.commit() : Cursor.fail(RdbFault.BadSlotRange);
}
