// The kernel: all the work that is done for each key. It allocates nothing, and deals only in bytes and numbers.
//
// The readers (text/, json/, rdb/ and monitor/, which read single values with cells/) find the keys in the input window and
// fill the columns of a batch (tally/batch.ts). slot/ hashes the batch, and tally/ counts it.
//
// This file lists all that the host sees. src/kernel/kernel.ts and readers.ts give these their types.
export * from './rdb';

export { WINDOW } from './window';

export { beginTally, tallyBatch, OUTSIDE_DATABASE_0 } from './tally';
export { takeHostRow, HOST_ROW } from './tally/batch';
export { setDroppedTags, DROPPED_TAGS, LOAD_CHANGES } from './tally/drop-tags';
export {
  setClock,
  BY_DAY,
  BY_TIME_LEFT,
  endDay,
  EXPIRY_HORIZONS,
  firstDay,
  UNKNOWN_EXPIRY_LOAD,
} from './tally/expiry';
export {
  beginFilter,
  FILTER_DATABASES,
  FILTER_GLOBS,
  FILTER_SETTINGS,
  FILTER_SLOTS,
  FILTERED_OUT,
} from './tally/filter';
export { restartGroups, GROUP_PATTERNS } from './tally/groups';
export { packHeavyHitters, TAGS } from './tally/heavy-hitters';
export { CLASS_LOADS } from './tally/histograms';
export { packLargestNames, LARGEST_NAME_BOUNDS, LARGEST_NAME_LENGTHS } from './tally/largest';
export { adoptLargestBytes, packSlotFigures, LARGEST_BYTES, SLOT_FIGURES } from './tally/slot-cells';
export { addFold, restartPrefixes, setPatternShape, PATTERN } from './tally/prefixes';
export { restartSketch, sketchCount, SKETCH_HASHES } from './tally/sketch';
export { firstUsageCell, linkUsageCells, usageNameStart, GROUPS, PREFIXES, SLOT_PLACES } from './tally/usage';
export { rankedCount, rankedKey, LONGEST_KEYS, TOP_KEYS } from './tally/ranking';

export * from './keys';
export * from './split';

export * from './cells';

export { setFactColumns } from './text/columns';
export { unescapeText } from './text/decode';
export { HEADER } from './text/header';
export { beginListingKeys, takeListedKeys, LISTED_KEYS } from './text/keys';
export { beginList, scanList, PREVIOUS_LINE, previousLineLength } from './text/list';
export {
  emptySizes,
  fault,
  faultEnd,
  faultStart,
  repeatedKeys,
  scannedLines,
  setScannedLines,
} from './text/outcome';
export { countLines } from './text/positions';
export { scanRow } from './text/redis-cli';
export { findSentence } from './text/sentences';
export { beginTable, scanTable } from './text/table';

export { setJsonFieldCount, JSON_FIELDS } from './json/fields';
export { scanRecords, recordsEnd } from './json/records';
export { JSON_TEXT } from './json/text';

export {
  beginLog,
  endLog,
  scanLog,
  scanShortenedLine,
  skipLogLine,
  logLines,
  logStop,
  DATABASE_COMMANDS,
  LOG_FIGURES,
} from './monitor';
export {
  addCommand,
  commandBytes,
  commandCalls,
  commandCount,
  commandNameStart,
  COMMAND_NAME,
} from './monitor/commands';
export { findingsEnd, FINDINGS } from './monitor/findings';
export { HOT_KEYS, SLOT_REPEATS, SLOT_WRITES } from './monitor/uses';
