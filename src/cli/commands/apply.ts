import type { Command } from 'commander';
import { InvalidArgumentError } from 'commander';
import { apply } from '../../live/apply/apply.ts';
import type { ApplyOptions, ApplyProgress } from '../../live/apply/options.ts';
import { formatCount } from '../../model/quantities.ts';
import { readPlan } from '../../plan/parse-plan.ts';
import { addConnectionFlags, type ConnectionFlags, tlsFiles } from '../flags/connection.ts';
import { tell } from '../messages.ts';
import type { OutputFlags } from '../output.ts';
import { addOutputFlags, emit, writeTo } from '../output.ts';
import { tellAboveProgress, withLoggedProgress } from '../progress.ts';
import { oneOf, repeated } from '../flags/values.ts';

interface Flags
  extends
    ConnectionFlags,
    OutputFlags,
    Pick<ApplyOptions, 'execute' | 'method' | 'replace' | 'allowUnreplicated' | 'join' | 'forget'> {
  cluster: string;
  undoOut?: string;
  node?: Record<string, string>;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export function register(program: Command): void {
  const command = program
    .command('apply')
    .description('check a plan against a running cluster and, with --execute, move its slots')
    .argument('<plan>', 'the JSON of plan or impact; - reads stdin')
    .optionsGroup('Migration:')
    .requiredOption('--cluster <url>', 'any node, as redis://HOST:PORT, or rediss:// for TLS')
    .option('--execute', 'move the slots; without this, nothing is changed')
    .option('--node <new-N=NODE>', 'the empty primary that new-N stands for; repeatable', pairing)
    .option(
      '--method <atomic|legacy>',
      'how slots move (default: atomic where it can work)',
      oneOf(['atomic', 'legacy']),
    )
    .option('--replace', "let the source's keys overwrite those that a target already holds")
    .option('--allow-unreplicated', 'move replicated keys to a target that has no replica in sync')
    .optionsGroup('Membership:')
    .option(
      '--join <primary,replica...>',
      'join these empty nodes as a shard that the plan adds; repeatable',
      repeated((text) => text.split(',')),
    )
    .option('--forget', 'afterwards, remove the drained shards from the cluster')
    .option('--undo-out <file>', 'before the first change, write the plan that undoes this one')
    .action(run);
  addOutputFlags(addConnectionFlags(command));
}

async function run(path: string, flags: Flags): Promise<void> {
  const plan = await readPlan(path);
  const { undoOut } = flags;
  const signal = flags.execute ? stopSignal() : undefined;
  const result = await withLoggedProgress((show) => {
    show('Checking the cluster');
    return apply(plan, flags.cluster, {
      ...flags,
      nodes: flags.node,
      tls: tlsFiles(flags),
      signal,
      onUndoPlan: undoOut === undefined ? undefined : (undo) => writeTo(undoOut, `${JSON.stringify(undo)}\n`),
      onProgress: (progress) => show(progressLine(progress)),
      onIncident: ({ message }) => tellAboveProgress(`slotscope: ${message}`),
    });
  });
  await emit(result, flags);
}

/** The first signal asks for a clean stop; a second one ends the process as usual. */
function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    for (const name of STOP_SIGNALS) process.off(name, stop);
    tell('\nStopping once the slots under way have moved. Ctrl-C again stops at once.');
    controller.abort();
  };
  for (const name of STOP_SIGNALS) process.on(name, stop);
  return controller.signal;
}

function pairing(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, node] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it like new-1=10.0.0.7:6379.');
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`${name} has a node already.`);
  return { ...earlier, [name]: node };
}

function progressLine({ movedSlots, totalSlots }: ApplyProgress): string {
  return `Moved ${formatCount(movedSlots)} of ${formatCount(totalSlots)} slots (${Math.floor((100 * movedSlots) / totalSlots)}%)`;
}
