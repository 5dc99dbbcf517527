// Reads the commonest JSON records without the host: known fields, with strings and whole numbers in those that
// matter. It stops before any other record, which the host then parses. Both ways give the same result.
//
// fields.ts holds the names that the host has met; strings.ts and values.ts pass over the text of values.
import { BATCH_CAPACITY, JsonRole, KeyType } from '../../src/kernel/contract';
import { CLOSE_BRACE, COLON, COMMA, MINUS, OPEN_BRACE, QUOTE } from '../bytes';
import { valueOfDigits } from '../cells/digits';
import { readExpiry } from '../cells/expiry';
import { TypeMemo } from '../cells/type';
import { Batch, NO_EXPIRY, setFacts, UNKNOWN_EXPIRY } from '../tally/batch';
import { sealText } from '../text/positions';
import { Field, UNKNOWN_FIELD } from './fields';
import { Strings } from './strings';
import { DECLINED } from './text';
import { Json, skipValue } from './values';

/** Doubles hold any number of this many digits exactly. */
const MAX_DIGITS: usize = 15;

/** Where the last scan stopped. */
export let recordsEnd: usize;

/** A bit for each role that the record under way has filled. */
let filled: u32;
let expiryStart: usize;
let expiryEnd: usize;

/** Fills the batch from `row` on, and returns its new length. In an array, each record goes with its comma. */
export function scanRecords(start: usize, end: usize, row: u32, inArray: bool, needsSize: bool): u32 {
  sealText(end);
  const needed = (1 << JsonRole.Key) | ((<u32>needsSize) << JsonRole.Bytes);
  for (; row < BATCH_CAPACITY; row++) {
    let at = readRecord(Json.skipSpace(start), row);
    if (at === DECLINED || (filled & needed) !== needed) break;
    at = Json.skipSpace(at);
    if (inArray && load<u8>(at++) !== COMMA) break;
    if (filled & (1 << JsonRole.Expiry) && !setExpiry(row)) break;
    start = at;
  }
  recordsEnd = start;
  return row;
}

function readRecord(at: usize, row: u32): usize {
  if (load<u8>(at) !== OPEN_BRACE) return DECLINED;
  inline.always(setFacts(row, 0, 0, KeyType.Unknown, 0, NO_EXPIRY, 0));
  filled = 0;
  let field = UNKNOWN_FIELD;
  do {
    at = Json.skipSpace(at + 1);
    if (load<u8>(at) !== QUOTE) return DECLINED;
    field = Field.find(at, field);
    const role = field === UNKNOWN_FIELD ? JsonRole.Declined : Field.role(field);
    at = field === UNKNOWN_FIELD ? Strings.skipPlain(at) : at + Field.nameLength(field);
    if (at === DECLINED || load<u8>((at = Json.skipSpace(at))) !== COLON) return DECLINED;
    at = Json.skipSpace(at + 1);
    if (role === JsonRole.Unread) at = skipValue(at);
    // A field that comes twice.
    else if (filled & (1 << role)) return DECLINED;
    else if (Json.isNull(at)) at += 4;
    else at = inline.always(readValue(at, role, row));
    if (at === DECLINED) return DECLINED;
    at = Json.skipSpace(at);
  } while (load<u8>(at) === COMMA);
  return load<u8>(at) === CLOSE_BRACE ? at + 1 : DECLINED;
}

function readValue(at: usize, role: i32, row: u32): usize {
  filled |= 1 << role;
  if (role === JsonRole.Declined) return DECLINED;
  const isExpiry = role === JsonRole.Expiry;
  if (load<u8>(at) === QUOTE) {
    if (role === JsonRole.Key) return Strings.readKey(at, row);
    const after = Strings.skipPlain(at);
    if (after === DECLINED) return DECLINED;
    const start = at + 1;
    const end = after - 1;
    if (role === JsonRole.Type) Batch.setType(row, TypeMemo.read(start, end));
    else if (isExpiry) holdExpiry(start, end);
    else return DECLINED;
    return after;
  }
  const end = Json.skipWhole(at + <usize>(isExpiry && load<u8>(at) === MINUS));
  if (end === DECLINED || end - at > MAX_DIGITS) return DECLINED;
  if (isExpiry) return holdExpiry(at, end);
  const number = <i64>inline.always(valueOfDigits(at, end));
  if (role === JsonRole.Bytes) Batch.setBytes(row, number);
  else if (role === JsonRole.SerializedBytes) Batch.setSerializedBytes(row, number);
  else if (role === JsonRole.Elements) Batch.setElements(row, number);
  else if (role === JsonRole.Database) Batch.setDatabase(row, <u32>number);
  else return DECLINED;
  return end;
}

/** Reading a time says something about its field, so that waits until the record is sure to count. */
function holdExpiry(start: usize, end: usize): usize {
  expiryStart = start;
  return (expiryEnd = end);
}

/** Returns whether the time could be read. */
function setExpiry(row: u32): bool {
  const expiresAt = readExpiry(expiryStart, expiryEnd);
  Batch.setExpiresAt(row, expiresAt);
  return expiresAt !== UNKNOWN_EXPIRY;
}
