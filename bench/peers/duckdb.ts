// Keys and bytes for each slot, in DuckDB on all cores. It has no CRC16, so it groups by its own faster hash.
import { DuckDBInstance } from '@duckdb/node-api';

const [format, path] = process.argv.slice(2);
const QUERIES: Record<string, string> = {
  table: 'select hash(key) % 16384, count(*), sum(size_in_bytes) from read_csv($1) group by 1',
  list: `select hash(key) % 16384, count(*) from read_csv($1, columns = {key: 'varchar'}, header = false,
         auto_detect = false, delim = '\x01', quote = '', escape = '') group by 1`,
  json: 'select hash(key) % 16384, count(*), sum(memoryUsage) from read_ndjson($1) group by 1',
};

const connection = await (await DuckDBInstance.create()).connect();
const rows = (await connection.runAndReadAll(QUERIES[format], [path])).getRows();
console.log(rows.reduce((keys, row) => keys + Number(row[1]), 0));
