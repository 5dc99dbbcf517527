import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BIN, expectRefusal, scratchFolder, slotscope } from '../support/cli.ts';

const scratch = scratchFolder();
const CONTENTS = 'key,bytes\nuser:1,10\nuser:2,20\n';
const keys = scratch.write('keys.csv', CONTENTS);

describe('--out', () => {
  test('takes its format from the extension, and keeps the mode and the link of the file it replaces', async () => {
    const target = scratch.write('target', 'old');
    chmodSync(target, 0o600);
    symlinkSync(target, scratch.path('report.json'));
    expect(await slotscope(['analyze', keys, '--out', scratch.path('report.json')])).toEqual({
      status: 0,
      stdout: '',
      stderr: '',
    });
    expect(JSON.parse(readFileSync(target, 'utf8')).totals).toMatchObject({ keys: 2, bytes: 30 });
    expect([statSync(target).mode & 0o777, lstatSync(scratch.path('report.json')).isSymbolicLink()]).toEqual([
      0o600,
      true,
    ]);
    expect(readdirSync(scratch.folder).filter((name) => name.endsWith('.tmp'))).toEqual([]);
  });

  test('is never an input, under any name', async () => {
    const topology = scratch.write('nodes.txt', 'a 0-16383\n');
    linkSync(keys, scratch.path('alias.csv'));
    mkdirSync(scratch.path('folder'));
    const inFolder = scratch.write('folder/keys.csv', CONTENTS);
    await expectRefusal(['analyze', keys, '--out', scratch.path('alias.csv')], /is an input/);
    await expectRefusal(['analyze', keys, '--topology', topology, '--out', topology], /is an input/);
    await expectRefusal(['analyze', scratch.path('folder'), '--out', inFolder], /is an input/);
    expect([keys, inFolder].map((path) => readFileSync(path, 'utf8'))).toEqual([CONTENTS, CONTENTS]);
  });

  test('stays as it was when the input is bad', async () => {
    const out = scratch.write('kept.txt', 'old');
    await expectRefusal(['analyze', '-', '--out', out], /line 3/, { input: 'key,bytes\na,1\nb,x\n' });
    expect(readFileSync(out, 'utf8')).toBe('old');
  });

  test.each([
    ['in a missing folder', scratch.path('no/report.txt'), /no such folder/],
    ['under a file', `${keys}/report.txt`, /folder/],
    ['that is a folder', scratch.folder, /names a folder/],
    ['that is empty', '', /is empty/],
    ['that is too long', scratch.path('x'.repeat(300)), /too long/],
  ])('a name %s is refused before the input is read', (_, out, message) =>
    expectRefusal(['analyze', 'missing.csv', '--out', out], message),
  );

  test('may be named like a key or a pattern', async () => {
    const out = scratch.write('user', 'old');
    expect((await slotscope(['slot', out, '--out', out])).status).toBe(0);
    expect((await slotscope(['analyze', keys, '--match', out, '--out', out])).status).toBe(0);
  });

  test.skipIf(!existsSync('/dev/full'))('on a full disk is a clear error', () =>
    expectRefusal(['analyze', keys, '--out', '/dev/full'], /no space left/),
  );
});

test.each([
  [['analyze', 'missing.csv'], /missing.csv: no such file/],
  [['analyze', keys, '--threads', '0'], /--threads.*from 1 to/],
  [['analyze', keys, '--nodes', '3', '--topology', keys], /cannot be used with/],
  [['analyze', '-', '--topology', '-'], /both come from stdin/],
  [['analyze', keys, '--topology', '127.0.0.1:1'], /write redis:\/\/127.0.0.1:1/],
  [['plan', keys, '-t', 'examples/nodes.txt', '--remove', '10.0.0.4:6379'], /a replica.*10.0.0.1:6379/],
  [['analyze', keys, '-n', '3', '--nodes', '4'], /--nodes is given twice/],
  [['analyze', keys, '--as-of', '2027-02-30'], /a date that exists/],
  [['analyse', keys], /Did you mean analyze/],
  [['analyze', '\x1b[2Jx'], /\\x1b\[2Jx: no such file/],
])('%j is refused', (args, message) => expectRefusal(args, message));

test.each([['redis://:hunter2@127.0.0.1:port'], ['--password=hunter2']])(
  'a misplaced %s is not echoed',
  async (argument) => {
    const { status, stderr } = await slotscope(['analyze', keys, argument]);
    expect([status, stderr.includes('hunter2')]).toEqual([2, false]);
  },
);

async function ending(child) {
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const [status, signal] = await once(child, 'close');
  return { status, signal, stderr };
}

test('a closed pipe ends it quietly', async () => {
  const child = spawn(process.execPath, [BIN, 'analyze', keys, '--format', 'csv']);
  child.stdout.destroy();
  expect(await ending(child)).toEqual({ status: 0, signal: null, stderr: '' });
});

test('a closed pipe does not hide a failed check', async () => {
  const args = ['examples/keys.csv', '-t', 'examples/nodes.txt', '--fail-above', '1.2'];
  const child = spawn(process.execPath, [BIN, 'analyze', ...args]);
  child.stdout.destroy();
  expect((await ending(child)).status).toBe(1);
});

test('a closed pipe ends the lookup of endless keys', () => {
  const pipeline = 'seq inf | ("$@"; echo "status $?" >&2) | head -1';
  const { stderr } = spawnSync('sh', ['-c', pipeline, 'sh', process.execPath, BIN, 'slot'], {
    encoding: 'utf8',
  });
  expect(stderr).toMatch(/^status 0$/m);
});

test('Ctrl-C ends it quietly', async () => {
  const child = spawn(process.execPath, [BIN, 'analyze', '-']);
  // More than a pipe holds, so the write ends only once the scan is under way.
  await new Promise((resolve) => child.stdin.write('a:1\nb:2\n'.repeat(200_000), resolve));
  child.kill('SIGINT');
  expect(await ending(child)).toEqual({ status: null, signal: 'SIGINT', stderr: '' });
});

// util-linux's script lends the command a terminal, on which it draws its progress.
test.skipIf(spawnSync('script', ['--version']).status !== 0)(
  'Ctrl-C on a pipeline saves no profile of the keys that came before it',
  () => {
    // The signal and the end of the input arrive together, as when the writer dies of the same Ctrl-C.
    const interrupt = 'read pid <pid; kill -STOP $pid; exec >&-; kill -INT $pid; kill -CONT $pid';
    // Keys flow until the terminal has shown some progress.
    const writer = `until grep -q 'Rea[d] ' screen; do seq 9000; sleep 0.05; done; ${interrupt}`;
    const reader = `sh -c 'echo $$ >pid; exec "$NODE" "$BIN" profile - --out cut.profile'`;
    const { stdout } = spawnSync('script', ['-qfec', `(${writer}) | ${reader}; echo " $?"`, 'screen'], {
      cwd: scratch.folder,
      env: { ...process.env, NODE: process.execPath, BIN, SHELL: '/bin/sh' },
      encoding: 'utf8',
    });
    expect(stdout).toMatch(/Read .* 130/s);
    expect(existsSync(scratch.path('cut.profile'))).toBe(false);
  },
);

test('with 2>&1, warnings follow a long report', () => {
  const repeated = scratch.write('repeated.txt', 'a\na\nb\n');
  const { stdout } = spawnSync(
    'sh',
    ['-c', '"$@" 2>&1 | (sleep 1; cat)', 'sh', process.execPath, BIN, 'analyze', repeated, '-f', 'csv'],
    { encoding: 'utf8' },
  );
  expect(stdout.split('\n').slice(-3, -1)).toEqual([
    expect.stringMatching(/^16383,/),
    expect.stringMatching(/^warning: /),
  ]);
});

test("help starts with a command's own flags, and leaves those for a dump's format to a page of their own", async () => {
  const [plan, topic] = [await slotscope(['plan', '--help']), await slotscope(['help', 'dump-format'])];
  expect(/^ {2}(--[\w-]+)/m.exec(plan.stdout)[1]).toBe('--primaries');
  expect(plan.stdout).toContain('slotscope help dump-format');
  expect([plan, topic].map(({ stdout }) => stdout.includes('--decimal-mark'))).toEqual([false, true]);
});
