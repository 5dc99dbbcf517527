import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect } from 'vitest';

export const BIN = fileURLToPath(new URL('../../dist/cli.cjs', import.meta.url));

export const fixture = (path) => fileURLToPath(new URL(`../fixtures/${path}`, import.meta.url));

/** Runs the built command. */
export function slotscope(args, { input = '' as string | Uint8Array, env = {} } = {}) {
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = spawn(process.execPath, [BIN, ...args], { env: { ...process.env, ...env } });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    child.stdin.on('error', () => {}).end(input);
    child.on('close', (status) => resolve({ ...output, status }));
  });
}

export async function slotscopeJson([command, ...args], options = {}) {
  const { status, stdout, stderr } = await slotscope([command, '--format', 'json', ...args], options);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Exit 2, a message that matches, no stack trace and no partial report. */
export async function expectRefusal(args, message, options = {}) {
  const { status, stdout, stderr } = await slotscope(args, options);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
}

/** A folder that is removed after the test file. Call it at the top level. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'slotscope-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name) => join(folder, name);
  const write = (name, contents) => {
    writeFileSync(path(name), contents);
    return path(name);
  };
  return { folder, path, write };
}
