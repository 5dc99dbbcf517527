// The lines of a MONITOR log for each command, in DuckDB on all cores. It finds no keys and no slots.
// Splitting at quotes, so that the command is the second column, is quicker than split_part or a regular expression.
import { DuckDBInstance } from '@duckdb/node-api';

const QUERY = `select command, count(*) from read_csv($1, columns = {heading: 'varchar', command: 'varchar'},
               header = false, skip = 1, auto_detect = false, delim = '"', quote = '', escape = '', strict_mode = false)
               group by 1`;

const connection = await (await DuckDBInstance.create()).connect();
const rows = (await connection.runAndReadAll(QUERY, [process.argv[2]])).getRows();
console.log(rows.reduce((lines, row) => lines + Number(row[1]), 0));
