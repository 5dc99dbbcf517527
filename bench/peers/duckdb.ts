// DuckDB on all cores. It has no CRC16, so it groups by its own faster hash.
import { DuckDBInstance } from '@duckdb/node-api';

const [work, format, path] = process.argv.slice(2);
const source = {
  table: `read_csv($1, quote = '"', escape = '"')`,
  list: `read_csv($1, columns = {key: 'varchar'}, header = false, auto_detect = false, delim = '\x01', quote = '', escape = '')`,
  json: 'read_ndjson($1)',
  // Split at quotes, the command is the second column. That is quicker than split_part on whole lines.
  monitor: `read_csv($1, columns = {heading: 'varchar', command: 'varchar'}, header = false, skip = 1,
            auto_detect = false, delim = '"', quote = '', escape = '', strict_mode = false)`,
}[format];
const figures = format === 'list' ? 'count(*)' : 'count(*), sum(size_in_bytes)';
const query =
  {
    commands: `select command, count(*) from ${source} group by command`,
    slots: `select hash(key) % 16384 as slot, ${figures} from ${source} group by slot`,
  }[work] ??
  `select hash(key) % 16384 as slot, ${figures}, split_part(key, ':', 1) as prefix from ${source}
       group by grouping sets (slot, prefix) order by slot nulls last, 2 desc limit 16384 + 20`;

const connection = await (await DuckDBInstance.create()).connect();
const rows = (await connection.runAndReadAll(query, [path === '-' ? '/dev/stdin' : path])).getRows();
console.log(rows.reduce((keys, [slot, count]) => keys + (slot === null ? 0 : Number(count)), 0));
