// What a Node user would write: csv-parse or readline, and the slot function of the Redis clients.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import calculateSlot from 'cluster-key-slot';
import { parse } from 'csv-parse';

const [, format, path] = process.argv.slice(2);
const keys = new Float64Array(16384);
const bytes = new Float64Array(16384);

if (format === 'list') {
  createInterface(createReadStream(path)).on('line', (key) => keys[calculateSlot(key)]++);
} else {
  createReadStream(path)
    .pipe(parse({ from_line: 2 }))
    .on('data', ([, , key, size]: string[]) => {
      const slot = calculateSlot(key);
      keys[slot]++;
      bytes[slot] += Number(size);
    });
}
process.on('exit', () => console.log(keys.reduce((total, count) => total + count)));
