// ClickHouse on all cores. It has no CRC16, so it groups by its own faster hash.
import { query } from 'chdb';

const [work, format, path] = process.argv.slice(2);
const [file, columns] = [path === '-' ? '/dev/stdin' : path, 'key String, size_in_bytes UInt64'];
const source = {
  table: `file('${file}', CSVWithNames, '${columns}')`,
  list: `file('${file}', LineAsString, 'key String')`,
  json: `file('${file}', JSONEachRow, '${columns}')`,
}[format];
const figures = format === 'list' ? 'count() as keys' : 'count() as keys, sum(size_in_bytes)';
const slot = 'toUInt16(cityHash64(key) % 16384) as slot';
const sql =
  work === 'slots'
    ? `select 0, ${figures}, ${slot} from ${source} group by slot`
    : `select grouping(slot) as isPrefix, ${figures}, ${slot}, substringIndex(key, ':', 1) as prefix from ${source}
       group by grouping sets ((slot), (prefix)) order by isPrefix, keys desc limit 16384 + 20`;

const rows = query(sql, 'TSV')
  .split('\n')
  .map((row) => row.split('\t'));
console.log(rows.reduce((keys, [isPrefix, count]) => keys + (isPrefix === '0' ? Number(count) : 0), 0));
