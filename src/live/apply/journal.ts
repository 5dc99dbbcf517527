// The little that a run knows and the cluster may not, kept in a file so that a run that is killed, or gives up, can
// hand it to the next. Without it, the next run reports what it cannot rule out. The file goes when it has nothing to say.
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatCount } from '../../model/quantities.ts';
import { formatRanges, toRanges } from '../../model/slots.ts';
import type { StoredPlan } from '../../plan/result.ts';
import type { ClusterNode } from '../../topology/topology.ts';
import type { Info } from '../info.ts';
import { Request } from '../resp.ts';

/** Harm that keys have, or may have, come to. It ends the run with an error once no slot is open. */
export interface Incident {
  code: string;
  message: string;
}

/** How often one process of a server has run a command. */
export interface CallCount {
  runId?: string;
  calls: number;
}

/** A key of a MIGRATE that timed out. The source kept it, and the target may restore it all the same. */
export interface UnsettledKey {
  /** In base64. */
  key: string;
  database: number;
  /** Of the value on the source just after the timeout, if the key was still there. */
  fingerprint?: string;
  /** The source's MIGRATE commands up to a moment when the key had not moved. After any more, it may have. */
  unmovedAt?: CallCount;
  /** The target's ASKING commands before the key was sent. Any more mean that clients were redirected to it. */
  redirects: CallCount;
}

/** An atomic task whose outcome has yet to be judged. */
export interface PendingTask {
  slots: number[];
  keys: number;
  /** As it was when the task began. */
  target: { node: ClusterNode; info: Info };
}

interface Notes {
  task?: PendingTask;
  /** Those that no run has ended with yet. */
  incidents: Incident[];
  /** Ids of the atomic tasks that have been reported. */
  reportedTasks: string[];
  /** By node id, how many of its MIGRATE timeouts have been dealt with. */
  timeouts: Record<string, number>;
  unsettled: UnsettledKey[];
  /** The slots that are open. Failovers at both ends would leave no other trace of that. */
  open: number[];
  /** `own` if a run opened them, as opposed to another tool, and `reported` once one has ended with an incident. */
  history?: 'own' | 'reported';
}

const KEYS_SHOWN = 10;
const KEY_BYTES_SHOWN = 100;

export class Journal {
  notes: Notes = { incidents: [], reportedTasks: [], timeouts: {}, unsettled: [], open: [] };
  readonly #name: string;
  readonly #moves: string;
  readonly #onIncident?: (incident: Incident) => void;
  readonly #rescueName = `rescued-${new Date().toISOString().replaceAll(/\W/g, '')}.resp`;

  constructor({ nodes, moves }: StoredPlan, onIncident?: (incident: Incident) => void) {
    const owners = nodes.filter(({ slots }) => slots.length > 0).map(({ id }) => id);
    this.#name = `apply-${digest(owners.sort())}.json`;
    this.#onIncident = onIncident;
    this.#moves = digest(moves);
  }

  load(): void {
    const saved = inStateFolder(
      (folder) => JSON.parse(readFileSync(join(folder, this.#name), 'utf8')) as Notes & { moves: string },
    );
    // What another plan left open says nothing of this one's moves.
    if (saved)
      this.notes = {
        ...saved,
        ...(saved.moves !== this.#moves && { open: [], history: undefined, task: undefined }),
      };
  }

  /** With nowhere to write, the notes last as long as this run. */
  update(changes: Partial<Notes>): void {
    Object.assign(this.notes, changes);
    inStateFolder((folder) => {
      const path = join(folder, this.#name);
      const { incidents, reportedTasks, timeouts, unsettled, open, task } = this.notes;
      if (
        [incidents, reportedTasks, Object.keys(timeouts), unsettled, open, task?.slots ?? []].every(
          ({ length }) => length === 0,
        )
      )
        return rmSync(path, { force: true });
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(`${path}.new`, JSON.stringify({ ...this.notes, moves: this.#moves }), { mode: 0o600 });
      renameSync(`${path}.new`, path);
    });
  }

  report(code: string, message: string): void {
    if (this.notes.incidents.some((earlier) => earlier.message === message)) return;
    this.update({ incidents: [...this.notes.incidents, { code, message }] });
    this.#onIncident?.({ code, message });
  }

  /** Saves a copy that is about to be overwritten or deleted, for `redis-cli --pipe`. Gives the file, if it could. */
  rescue(key: Buffer, database: number, payload: Buffer): string | undefined {
    return inStateFolder((folder) => {
      const path = join(folder, this.#rescueName);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const commands = Request.of([
        ['SELECT', database],
        ['RESTORE', key, 0, payload],
      ]);
      appendFileSync(path, commands.bytes, { mode: 0o600, flush: true });
      return path;
    });
  }
}

function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}

/** Tries the user's state folder and then, for a container without a home, one among the temporary files. */
function inStateFolder<Result>(use: (folder: string) => Result): Result | undefined {
  const state = process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state');
  for (const folder of [
    join(state, 'slotscope'),
    join(tmpdir(), `slotscope-${process.getuid?.() ?? 'state'}`),
  ]) {
    try {
      return use(folder);
    } catch {
      continue;
    }
  }
  return undefined;
}

export function nameSlots(slots: Iterable<number>): string {
  const all = new Set(slots);
  return `${all.size === 1 ? 'slot' : 'slots'} ${formatRanges(toRanges(all))}`;
}

/** The first few, quoted as redis-cli reads them. */
export function nameKeys(keys: Buffer[]): string {
  const escape = (byte: string): string => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
  const shown = keys.slice(0, KEYS_SHOWN).map((key) => {
    const start = key.toString('latin1', 0, KEY_BYTES_SHOWN).replaceAll(/[^ -~]|["\\]/g, escape);
    return `"${start}"${key.length > KEY_BYTES_SHOWN ? '...' : ''}`;
  });
  return (
    shown.join(', ') + (keys.length > KEYS_SHOWN ? ` and ${formatCount(keys.length - KEYS_SHOWN)} more` : '')
  );
}
