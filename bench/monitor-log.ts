// A MONITOR log like that of a web application: skewed keys, JSON values, and some MGETs, transactions and scripts.
import { closeSync, openSync, writeSync } from 'node:fs';
import { seededRandom } from '../src/model/random.ts';

const CLIENTS = 200;
const USERS = 2_000_000;
const LINES_PER_WRITE = 20_000;

export function writeMonitorLog(path: string, lines: number): void {
  const random = seededRandom(19);
  const below = (limit: number): number => Math.floor(random() * limit);
  const file = openSync(path, 'w');
  let text = 'OK\n';
  let written = 0;
  const log = (client: string, ...words: (string | number)[]): void => {
    const time = (1_800_000_000 + written++ / 100_000).toFixed(6);
    text += `${time} [0 ${client}] ${words.map((word) => JSON.stringify(String(word))).join(' ')}\n`;
  };
  for (let flushAt = LINES_PER_WRITE; written < lines;) {
    const number = below(CLIENTS);
    const client = `10.0.${number % 8}.${10 + (number % 25)}:${40_000 + number}`;
    const user = Math.floor(USERS ** random());
    const session = `session:${(Math.imul(user, 0x9e3779b1) >>> 0).toString(16)}${user.toString(16)}`;
    const kind = below(100);
    if (kind < 40) log(client, 'GET', session);
    else if (kind < 60) log(client, 'HGETALL', `user:${user}:profile`);
    else if (kind < 72)
      log(
        client,
        'SET',
        session,
        JSON.stringify({ user, theme: 'dark', token: 'x'.repeat(below(120)) }),
        'EX',
        3600,
      );
    else if (kind < 80) log(client, 'INCR', below(2) ? 'stats:requests' : `rate:{${user}}:minute`);
    else if (kind < 87) log(client, 'ZADD', `feed:${user}`, written, `post:${below(USERS)}`);
    else if (kind < 92) log(client, 'EXPIRE', session, 3600);
    else if (kind < 96)
      log(client, 'MGET', ...Array.from({ length: 2 + below(4) }, () => `product:${below(50_000)}`));
    else if (kind < 98) log(client, 'PING');
    else if (kind < 99) {
      for (const words of [
        ['MULTI'],
        ['HSET', `user:${user}:profile`, 'seen', written],
        ['DEL', `cart:${user}`],
        ['EXEC'],
      ])
        log(client, ...words);
    } else {
      log(client, 'EVALSHA', '5f3c'.repeat(10), 1, `lock:${user}`, 30);
      log('lua', 'SET', `lock:${user}`, 1, 'NX', 'EX', 30);
    }
    if (written < flushAt) continue;
    writeSync(file, text);
    text = '';
    flushAt += LINES_PER_WRITE;
  }
  writeSync(file, text);
  closeSync(file);
}
