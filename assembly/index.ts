// All that the host sees. src/engine/kernel.ts gives these their types.
export * from './rdb';

export { WINDOW, WINDOW_CAPACITY } from './window';

export { beginTally, tallyBatch, OUTSIDE_DATABASE_0 } from './tally';
export { BATCH_CAPACITY } from './tally/batch';
export { setDroppedTags, DROPPED_TAGS, DROPPED_TAGS_CAPACITY, LOAD_CHANGES } from './tally/drop-tags';
export {
  setClock,
  BY_DAY,
  BY_TIME_LEFT,
  endDay,
  EXPIRY_HORIZONS,
  firstDay,
  UNKNOWN_EXPIRY_LOAD,
} from './tally/expiry';
export { setFilter, FILTER_CAPACITY, FILTER_DATABASES, FILTER_GLOB, FILTERED_OUT } from './tally/filter';
export { setPatternShape } from './tally/fold-ids';
export { packHeavyHitters, ENTRY_BYTES, PREFIXES, TAGS } from './tally/heavy-hitters';
export { CLASS_LOADS, TYPE_STRIDE } from './tally/histograms';
export { setRow } from './tally/host-keys';
export { packLargestNames, LARGEST_NAME_BOUNDS, LARGEST_NAME_LENGTHS } from './tally/largest';
export { KEPT_NAME_BYTES } from './tally/names';
export { adoptLargestBytes, packSlotFigures, LARGEST_BYTES, SLOT_FIGURES } from './tally/slot-cells';
export { largestSampledBytes, PREFIX_SAMPLE_ONE_IN } from './tally/prefixes';
export { rankedCount, rankedKey, LONGEST_KEYS, RANKED_NAME_BYTES, TOP_KEYS } from './tally/ranking';

export { readInstantForHost } from './cells/instant';
export { readSize, setSizeNotation, assumedUnits } from './cells/size';
export { readType } from './cells/type';

export { setFactColumns } from './text/columns';
export { HEADER, HEADER_CAPACITY } from './text/header';
export { beginList, scanList, PREVIOUS_LINE, previousLineLength } from './text/list';
export { emptySizes, fault, faultEnd, faultStart, repeatedKeys, scannedLines } from './text/outcome';
export { countLines } from './text/positions';
export { scanRow } from './text/redis-cli';
export { findSentence } from './text/sentences';
export { beginTable, scanTable } from './text/table';

export { setJsonFieldCount, JSON_FIELD_BYTES, JSON_FIELDS, JSON_FIELDS_CAPACITY } from './json/fields';
export { scanRecords, recordsEnd } from './json/records';
export { JSON_TEXT, JSON_TEXT_CAPACITY } from './json/text';
