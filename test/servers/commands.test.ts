import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacks, startServer } from '../support/servers.ts';
import { commandTableSource, listCommands } from './command-table.ts';

const BUILDS = ['redis-8.8', 'valkey-9.1', 'redis-7.4', 'redis-7.2', 'redis-6.2'] as const;

describe.skipIf(BUILDS.some(lacks))('the table of commands', () => {
  const servers = {};
  const lists = {};
  beforeAll(async () => {
    for (const build of BUILDS) {
      servers[build] = await startServer(build);
      lists[build] = await listCommands(servers[build].client);
    }
  });
  afterAll(() => Promise.all(BUILDS.map((build) => servers[build]?.stop())));

  test('is what the servers reply to COMMAND', async () => {
    await expect(commandTableSource(lists)).toMatchFileSnapshot('../../src/servers/command-table.ts');
  });
});
