import { CommanderError } from 'commander';
import { SlotscopeError } from '../model/errors.ts';
import { tell } from './messages.ts';
import { createProgram } from './program.ts';

const BAD_USAGE = 2;
// Not 1, which scripts take for a failed check.
const INTERNAL_FAULT = 70;

function fail(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
  if (error instanceof SlotscopeError) {
    // Another input may be a pipe that stays open.
    tell(`slotscope: ${error.message}`, () => process.exit(error.exitCode));
    return error.exitCode;
  }
  const detail = error instanceof Error ? error.stack : String(error);
  tell(`slotscope: internal error, please report it.\n${detail}`);
  return INTERNAL_FAULT;
}

// A reader that has seen enough, such as `head`, is no failure, and must not hide one by ending the run.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  tell(`slotscope: cannot write the output: ${error.message}`);
  process.exit(BAD_USAGE);
});
process.stderr.on('error', () => {});
// All is written by now, and this spares Node from taking its heap apart.
process.once('beforeExit', () => process.exit());

createProgram(process.argv[2])
  .then((program) => program.parseAsync())
  .catch((error: unknown) => (process.exitCode = fail(error)));
