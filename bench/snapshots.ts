// Snapshots written by the redis-server on the PATH, which listens on a Unix socket only.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** Lua that runs for each `i` from 1 to the number of keys. */
export const FILLS = {
  usual: `
    local kind = i % 20
    local token = redis.sha1hex(i)
    if kind < 5 then redis.call('HSET', '{tenant:' .. math.floor(1e6 ^ math.random()) .. '}:order:' .. i, 'state', 'paid', 'ref', token, 'note', text(3))
    elseif kind < 9 then redis.call('SET', 'session:' .. token:sub(1, 24), token .. redis.sha1hex(token), 'EX', 86400 + math.random(1e6))
    elseif kind < 14 then redis.call('HSET', 'user:' .. i .. ':profile', 'name', text(2), 'age', math.random(90), 'token', token, 'bio', text(6))
    elseif kind < 18 then redis.call('SET', 'cache:product:' .. i .. ':page', text(math.random(10, 70)) .. token)
    elseif kind < 19 then redis.call('RPUSH', 'feed:' .. i .. ':recent', text(2), text(3), token)
    else redis.call('ZADD', 'feed:' .. i .. ':top', 1, text(1), 2, text(2), 3, token) end`,
  tiny: `redis.call('SET', 'k:' .. i, 'v' .. i % 1000)`,
  // Random bytes, which do not compress.
  blobs: `
    if i == 1 then
      for place = 1, 1e5 do noise[place] = string.char(math.random(0, 255)) end
      noise.text = table.concat(noise)
    end
    local start = math.random(6e4)
    redis.call('SET', 'blob:' .. i, noise.text:sub(start, start + math.random(4e4)))`,
  // Four keys that share the elements.
  huge: `
    local kind = i % 4
    if kind == 0 then redis.call('HSET', 'hash', 'field:' .. i, 'value:' .. i)
    elseif kind == 1 then redis.call('SADD', 'set', 'member:' .. i)
    elseif kind == 2 then redis.call('ZADD', 'zset', i, 'member:' .. i)
    else redis.call('RPUSH', 'list', 'item:' .. i) end`,
};

const TEXT = `
  local words = {'alder', 'birch', 'cedar', 'dogwood', 'elm', 'fir', 'ginkgo', 'hazel', 'ironwood', 'juniper', 'larch'}
  local noise = {}
  local function text(count)
    local picked = {}
    for place = 1, count do picked[place] = words[math.random(#words)] end
    return table.concat(picked, ' ')
  end`;

export async function writeSnapshot(path: string, count: number, fill: string): Promise<void> {
  const socket = `${path}.sock`;
  const config = { port: '0', unixsocket: socket, dir: dirname(path), dbfilename: basename(path), save: '' };
  const server = spawn(
    'redis-server',
    Object.entries(config).flatMap(([name, value]) => [`--${name}`, value]),
    { stdio: 'ignore' },
  );
  const call = (...args: string[]): Buffer => execFileSync('redis-cli', ['-e', '-s', socket, ...args]);
  try {
    await once(server, 'spawn');
    while (!existsSync(socket) && server.exitCode === null) await setTimeout(20);
    call('EVAL', `math.randomseed(1) ${TEXT} for i = 1, ${count} do ${fill} end`, '0');
    call('SAVE');
  } finally {
    server.kill();
  }
}
