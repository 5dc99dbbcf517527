// The numbers that the kernel's reader of MONITOR logs shares with the host. Both compile it, as they do contract.ts.

/** Of a command with more arguments than this, only so many are looked at. */
export const MAX_ARGUMENTS: u32 = 1 << 18;
/** Different commands, known or not. The first stands for any that find no room. */
export const MAX_COMMANDS: u32 = 2048;
export const COMMAND_NAME_BYTES: u32 = 64;
/** Higher databases are counted with the last. */
export const DATABASE_COUNT: u32 = 16384;

/** As `KeyRule` in src/servers/commands.ts. */
export class KeyRuleCode {
  static readonly None: i32 = 0;
  static readonly Range: i32 = 1;
  static readonly Counted: i32 = 2;
  static readonly Stored: i32 = 3;
  static readonly Streams: i32 = 4;
  static readonly Sort: i32 = 5;
  static readonly Georadius: i32 = 6;
  static readonly Migrate: i32 = 7;
  static readonly Stralgo: i32 = 8;
}

/** What a command means to the reader, apart from its keys. */
export class Role {
  static readonly Plain: i32 = 0;
  static readonly HasSubcommands: i32 = 1;
  static readonly Script: i32 = 2;
  static readonly Copy: i32 = 3;
  static readonly Multi: i32 = 4;
  static readonly Exec: i32 = 5;
  static readonly Discard: i32 = 6;
}

/** Why `scanLog` returned before the end. */
export class LogStop {
  static readonly None: i32 = 0;
  static readonly NotACommand: i32 = 1;
  /** The line was too long to look at whole, and it may have keys in the rest. */
  static readonly KeysLeftOut: i32 = 2;
  static readonly KeyTooLong: i32 = 3;
}

/** The reader's single figures, as indexes into a run of doubles. */
export class LogFigure {
  /** In seconds, or 0 before the first command. */
  static readonly FirstTime: u32 = 0;
  static readonly LastTime: u32 = 1;
  /** Commands that span slots in transactions that have not ended. It can be negative in a part of a log. */
  static readonly UnfinishedCrossings: u32 = 2;
  /** Ends of transactions and lines of scripts whose start was not seen. */
  static readonly Orphans: u32 = 3;
  static readonly SortsByPattern: u32 = 4;
  static readonly CopiesToDatabase: u32 = 5;
  static readonly SocketTransactions: u32 = 6;
  static readonly LENGTH: u32 = 7;
}

export class FindingKind {
  static readonly CrossSlot: i32 = 0;
  static readonly UndeclaredKeys: i32 = 1;
}

/** A finding, as byte offsets: two doubles, four 32-bit numbers and a hash. Its example's keys follow it. */
export class FindingField {
  static readonly Count: u32 = 0;
  static readonly Line: u32 = 8;
  static readonly Kind: u32 = 16;
  static readonly Command: u32 = 20;
  /** A bit for each word of the first key that all the other keys have too. */
  static readonly SharedWords: u32 = 24;
  static readonly KeyCount: u32 = 28;
  /** In 64 bits: the same for findings that are alike. */
  static readonly Signature: u32 = 32;
  static readonly SIZE: u32 = 40;
}

/** One of those keys, as byte offsets of 32-bit numbers. As much of its name as is kept follows them. */
export class ExampleField {
  static readonly NameLength: u32 = 0;
  static readonly Slot: u32 = 4;
  static readonly SIZE: u32 = 8;
}
