// The numbers that the kernel and the host must agree on. Both compile this file, so it imports nothing and
// keeps to what AssemblyScript and Node's type stripping have in common: typed constants, and classes of them
// in place of enums. The limits on input are shared in the same way, from src/model/limits.ts.

// ---- Keys ----

/** How many keys a reader may hand to the tally at once. */
export const BATCH_CAPACITY: u32 = 1024;
/** Room for the longest record and a read after it. Ordinary input touches only the start, which stays in cache. */
export const WINDOW_CAPACITY: u32 = 9 << 20;

export class KeyType {
  static readonly Unknown: i32 = 0;
  static readonly String: i32 = 1;
  static readonly List: i32 = 2;
  static readonly Set: i32 = 3;
  static readonly Zset: i32 = 4;
  static readonly Hash: i32 = 5;
  static readonly Stream: i32 = 6;
  static readonly Array: i32 = 7;
  static readonly Module: i32 = 8;
}

/** A bit for each column of the batch that a reader fills. */
export class Fact {
  static readonly Bytes: i32 = 1;
  static readonly SerializedBytes: i32 = 2;
  static readonly Type: i32 = 4;
  static readonly Elements: i32 = 8;
  static readonly Expiry: i32 = 16;
  static readonly Database: i32 = 32;
}

/** A key that the host has parsed itself, as indexes into a run of doubles. */
export class HostRow {
  static readonly KeyStart: u32 = 0;
  static readonly KeyEnd: u32 = 1;
  static readonly Bytes: u32 = 2;
  static readonly SerializedBytes: u32 = 3;
  static readonly Type: u32 = 4;
  static readonly Elements: u32 = 5;
  /** Infinity for a key that does not expire, and NaN if its expiry could not be read. */
  static readonly ExpiresAt: u32 = 6;
  static readonly Database: u32 = 7;
  static readonly LENGTH: u32 = 8;
}

// ---- The tally's settings ----

export const FILTER_CAPACITY: u32 = 65536;
export const GROUPS_CAPACITY: u32 = 65536;
export const DROPPED_TAGS_CAPACITY: u32 = 65536;
/** In place of a filter's setting, it lets any key through. */
export const ANY: i32 = -1;
export const EXPIRY_HORIZON_COUNT: u32 = 5;
/** A key that has been idle for this long is cold. So is one whose LFU counter has decayed to 0. */
export const COLD_SECONDS: i32 = 7 * 86400;

/** A bit for each thing that the tally can count besides the keys and bytes of each slot. */
export class Work {
  /** The rankings of keys, and the totals by expiry and database. */
  static readonly Totals: i32 = 1;
  static readonly LargestKeys: i32 = 2;
  static readonly Tags: i32 = 4;
  static readonly Prefixes: i32 = 8;
  static readonly Groups: i32 = 16;
  static readonly Sketch: i32 = 32;
  /** Hand each batch to the host, once it is counted. */
  static readonly Sink: i32 = 64;
}

/** The filters, as indexes into a run of 64-bit integers. Each may be `ANY`. */
export class FilterField {
  static readonly MatchBytes: u32 = 0;
  static readonly ExcludeBytes: u32 = 1;
  static readonly DatabaseCount: u32 = 2;
  static readonly BySlot: u32 = 3;
  static readonly TypeBits: u32 = 4;
  static readonly LeastBytes: u32 = 5;
  static readonly WithoutTtl: u32 = 6;
  /** 1 for only the expired keys, and 0 for all but them. */
  static readonly Expired: u32 = 7;
  static readonly IdleSeconds: u32 = 8;
  static readonly LENGTH: u32 = 9;
}

/** A group pattern, as byte offsets of 32-bit numbers. Its glob follows, and then its name if it has no `(*)`. */
export class GroupField {
  static readonly GlobLength: u32 = 0;
  static readonly NameLength: u32 = 4;
  /** The offset in the glob of the star that names the group. */
  static readonly Capture: u32 = 8;
  static readonly SIZE: u32 = 12;
}

/** Why the keys cannot be counted as the user asked. */
export class ScopeFault {
  static readonly NoIdleTime: i32 = 0;
  static readonly GroupNameTooLong: i32 = 1;
}

// ---- The tally's results ----

/** A load is two doubles: keys, then bytes. */
export const LOAD_BYTES: u32 = 16;
/** Only this much of a slot's largest key or a hash tag is kept, and looked at for a prefix. */
export const KEPT_NAME_BYTES: u32 = 256;
/** Only this much of a ranked key is kept. */
export const RANKED_NAME_BYTES: u32 = 4096;
/** The table of size classes has a row for each count of leading zero bits in a size, and a load for each type. */
export const TYPES_PER_CLASS: u32 = 16;

/** The order of the figures that are kept for each slot, each as a run of doubles. */
export class SlotFigure {
  static readonly Keys: u32 = 0;
  static readonly Bytes: u32 = 1;
  static readonly SerializedBytes: u32 = 2;
  static readonly ExpiringKeys: u32 = 3;
  static readonly LargestBytes: u32 = 4;
  static readonly COUNT: u32 = 5;
}

/** A ranked key, as indexes into a run of doubles. Its name follows them. */
export class RankedField {
  static readonly Weight: u32 = 0;
  static readonly Bytes: u32 = 1;
  static readonly SerializedBytes: u32 = 2;
  static readonly Elements: u32 = 3;
  static readonly Slot: u32 = 4;
  static readonly Type: u32 = 5;
  static readonly Database: u32 = 6;
  static readonly NameLength: u32 = 7;
  static readonly LENGTH: u32 = 8;
}

/** A packed table of heavy hitters, as byte offsets. Its entries follow, and then their names end to end. */
export class HittersHeader {
  /** A load. */
  static readonly Missed: u32 = 0;
  static readonly Count: u32 = 16;
  static readonly SIZE: u32 = 32;
}

/** One of its entries, as byte offsets: two loads and three 32-bit numbers. */
export class HitterField {
  static readonly Load: u32 = 0;
  static readonly Missed: u32 = 16;
  static readonly NameLength: u32 = 32;
  static readonly Slot: u32 = 36;
  static readonly Marked: u32 = 40;
  static readonly SIZE: u32 = 48;
}

/** Of a pattern or a group. */
export const MAX_NAME_BYTES: u32 = 1024;

/** A cell in the table of prefixes or of groups, as byte offsets. Its first 8 bytes identify it. */
export class UsageCell {
  /**
   * In 32 bits: the number of its name plus 1, or 0 if the cell is empty. `linkUsageCells` replaces that with the
   * address of the name's next cell, or 0.
   */
  static readonly Name: u32 = 0;
  /** In 16 bits: a slot. */
  static readonly Place: u32 = 4;
  /** In 8 bits: a `KeyKind`. */
  static readonly Kind: u32 = 6;
  static readonly Load: u32 = 8;
  static readonly SIZE: u32 = 24;
}

// ---- Lists and tables ----

export const HEADER_CAPACITY: u32 = 65536;
export const NO_COLUMN: i32 = -1;

/** In the last two, a quote does not hide a delimiter. */
export class Quoting {
  static readonly Rfc4180: i32 = 0;
  static readonly RdbTools: i32 = 1;
  /** It puts each key in quotes, and does not double those inside. */
  static readonly RdbCli: i32 = 2;
}

export class TextFault {
  static readonly None: i32 = 0;
  static readonly KeyTooLong: i32 = 1;
  static readonly TooFewCells: i32 = 2;
  static readonly TooManyCells: i32 = 3;
  static readonly TextAfterQuote: i32 = 4;
  static readonly BadSize: i32 = 5;
  static readonly AmbiguousSize: i32 = 6;
  static readonly NotQuoted: i32 = 7;
  static readonly BadExpiry: i32 = 8;
}

/** Bits for what the cells of an expiry column have held. */
export class DatesSeen {
  static readonly DayFirst: i32 = 1;
  static readonly MonthFirst: i32 = 2;
  /** Such as 02/04/2027. */
  static readonly EitherWay: i32 = 4;
  /** This and the next are noted only where the time left was expected. */
  static readonly TimeLeft: i32 = 8;
  static readonly Instant: i32 = 16;
}

/** No TTL is this many seconds long, and no date in milliseconds this early (2001). */
export const LEAST_INSTANT_IN_TTL = 1e12;
/** Each ends in a comma. */
export const NO_EXPIRY_WORDS: string =
  'permanent,\\n,never,none,null,nil,(nil),n/a,nan,nat,persistent,forever,no expiry,no expiration,no ttl,no limit,inf,infinity,';

/** Every module type has a name of this length. */
export const MODULE_NAME_LENGTH: u32 = 9;

/** Room for one cell that the host has parsed itself: the longest key, with every byte escaped. */
export const CELL_CAPACITY: u32 = 8 << 20;

// ---- JSON ----

export const JSON_TEXT_CAPACITY: u32 = 256 << 10;
export const JSON_FIELD_BYTES: u32 = 64;
export const JSON_FIELDS_CAPACITY: u32 = 64;

/** What a field of a record holds. */
export class JsonRole {
  static readonly Unread: i32 = 0;
  /** Something that only the host can read. */
  static readonly Declined: i32 = 1;
  static readonly Key: i32 = 2;
  static readonly Bytes: i32 = 3;
  static readonly SerializedBytes: i32 = 4;
  static readonly Type: i32 = 5;
  static readonly Elements: i32 = 6;
  static readonly Expiry: i32 = 7;
  static readonly Database: i32 = 8;
}

// ---- RDB snapshots ----

/** A record that begins with any other byte is a key, and the byte is its type. */
export class Opcode {
  static readonly EnterpriseIdleTime: u32 = 107;
  /** Redis Enterprise notes the slot of the next key. */
  static readonly EnterpriseSlot: u32 = 121;
  static readonly HashTemplate: u32 = 242;
  /** Key metadata in Redis's format, a slot import in Valkey's. */
  static readonly MetadataOrImport: u32 = 243;
  static readonly SlotInfo: u32 = 244;
  static readonly Function: u32 = 245;
  static readonly EarlyFunction: u32 = 246;
  static readonly ModuleAux: u32 = 247;
  static readonly IdleTime: u32 = 248;
  static readonly Frequency: u32 = 249;
  static readonly Aux: u32 = 250;
  static readonly SizeHint: u32 = 251;
  static readonly ExpiryMilliseconds: u32 = 252;
  static readonly ExpirySeconds: u32 = 253;
  static readonly SelectDatabase: u32 = 254;
  static readonly End: u32 = 255;
}

/** Why `walkSnapshot` returned. */
export class Stop {
  static readonly NeedsInput: i32 = 0;
  static readonly Fault: i32 = 1;
  /** This and the next come with a text. */
  static readonly AuxName: i32 = 2;
  static readonly AuxValue: i32 = 3;
  static readonly SlotInfo: i32 = 4;
  static readonly End: i32 = 5;
  /** The walk goes on. The host never sees this. */
  static readonly None: i32 = 6;
}

export class RdbFault {
  static readonly None: i32 = 0;
  static readonly UnknownType: i32 = 1;
  static readonly UnsupportedType: i32 = 2;
  static readonly BadLengthPrefix: i32 = 3;
  static readonly ImpossibleLength: i32 = 4;
  static readonly KeyTooLong: i32 = 5;
  static readonly BadCompression: i32 = 6;
  static readonly BadPackedValue: i32 = 7;
  static readonly BadValue: i32 = 8;
  static readonly BadSlotRange: i32 = 9;
  static readonly BadTemplate: i32 = 10;
}
