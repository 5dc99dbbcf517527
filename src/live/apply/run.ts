// The loop that carries out a plan. Each turn surveys the cluster and does the next thing that it calls for, so
// starting, resuming an earlier run and recovering from a failover are one and the same.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Warning } from '../../model/errors.ts';
import { ClusterError } from '../../model/errors.ts';
import { counted } from '../../model/quantities.ts';
import { toRanges } from '../../model/slots.ts';
import type { Move, StoredPlan } from '../../plan/result.ts';
import type { Cluster } from '../cluster.ts';
import { nodesOf } from '../cluster.ts';
import { readInfo } from '../info.ts';
import { AtomicMigration, nextTask, reportLateHandovers } from './atomic/tasks.ts';
import type { Findings } from './checks.ts';
import { checkRoutes, checkTransfers, loadsOf, memoryOf } from './checks.ts';
import { requireCompatible } from './compatibility.ts';
import type { Context } from './context.ts';
import { Journal, nameSlots } from './journal.ts';
import type { SlotLoad } from './key-sizes.ts';
import { total } from './key-sizes.ts';
import { Migrator } from './legacy/migrate.ts';
import { SlotSetter } from './legacy/setslot.ts';
import { groupIntoWindows, LegacyMigration } from './legacy/windows.ts';
import { findOtherRun, Lock } from './lock.ts';
import { requireRoom, roomOf, TargetWatch, transitBytes } from './memory.ts';
import { Progress } from './progress.ts';
import { awaitReplicas, checkReplicas, replicaIds, watchForFailover } from './replicas.ts';
import type { Moved } from './result.ts';
import type { ApplyOptions } from './options.ts';
import { Shards } from './shards.ts';
import type { Step, Transfer } from './steps.ts';
import { hasEnds, readSteps, requirePlannedOwners, transfersOf } from './steps.ts';
import type { Survey } from './survey.ts';
import { requireAgreement, requireHealthy, Surveyor } from './survey.ts';
import { isTemporary, NotReady, stopIfInterrupted } from './waiting.ts';

/** How long the last survey waits for replicas that are silent, such as a drained node that is loading. */
const LAST_ANSWERS_MS = 5000;
const RETRY_MS = 20;
/** An atomic task may fail for a passing cause, such as a failover. After this many failures, MIGRATE takes over. */
const ATOMIC_FAILURES = 3;

export interface RunHooks {
  /** In place of the usual one. */
  surveyor?: Surveyor;
  /** Called whenever the checks have passed, before any further slot is opened. */
  onChecked: (survey: Survey, shards: Shards) => Promise<void>;
}

export class Run {
  readonly #cluster: Cluster;
  readonly #plan: StoredPlan;
  readonly #options: ApplyOptions;
  readonly #onChecked: RunHooks['onChecked'];
  readonly #context: Context;
  readonly #shards: Shards;
  readonly #lock = new Lock();
  readonly #legacy: LegacyMigration;
  readonly #atomic: AtomicMigration;
  readonly #progress: Progress;

  readonly #loads = new Map<number, SlotLoad>();
  /** For each move, the most replicas that its source has been seen with. */
  readonly #replicasWanted = new Map<Move, number>();
  readonly #warnings = new Map<string, Warning>();
  readonly #atomicFailures: string[] = [];
  /** The steps as this run found them. */
  #firstSteps?: Step[];
  #firstFindings?: Findings;
  /** They hold until something goes wrong. */
  #findings?: Findings;
  #method: Findings['method'] = 'legacy';
  #outcome?: Moved;
  #journalLoaded = false;

  constructor(cluster: Cluster, plan: StoredPlan, options: ApplyOptions, timeoutMs: number, hooks: RunHooks) {
    this.#onChecked = hooks.onChecked;
    [this.#cluster, this.#plan, this.#options] = [cluster, plan, options];
    const journal = new Journal(plan, options.onIncident);
    this.#progress = new Progress(plan, journal, options.onProgress);
    this.#context = {
      progress: this.#progress,
      surveyor: hooks.surveyor ?? new Surveyor(cluster),
      journal,
      slots: new SlotSetter(cluster.access),
      targets: new TargetWatch(journal),
      tls: cluster.access.tls !== undefined,
      timeoutMs,
      replace: options.replace === true,
      signal: options.signal,
    };
    this.#shards = new Shards(plan, cluster, options.nodes ?? {});
    this.#legacy = new LegacyMigration(this.#context);
    this.#atomic = new AtomicMigration(this.#context);
  }

  async complete(): Promise<Moved> {
    using _connections = this.#context.slots;
    for (;;) {
      try {
        if (!this.#options.execute) return await this.#dryRun();
        await this.#turn();
        if (this.#outcome) return this.#outcome;
      } catch (error) {
        if (!(error instanceof ClusterError)) throw error;
        this.#saveOpen();
        if (!this.#isWorthWaiting(error)) throw this.#ending(error);
        if (this.#options.signal?.aborted)
          throw this.#ending(new ClusterError('interrupted', 'Interrupted.'));
        this.#findings = undefined;
        await sleep(RETRY_MS);
      }
    }
  }

  async #dryRun(): Promise<Moved> {
    const { survey, steps } = await this.#look();
    const other = await findOtherRun(survey.primaries.map(({ connection }) => connection));
    const open = steps.flatMap((step) => step.open);
    const running = steps.flatMap((step) => step.running);
    // After a failover, a target may report a failed cluster until its open slots are reopened.
    if (open.length === 0) requireHealthy(survey, this.#cluster.topology);
    const transfers = transfersOf(steps, survey, (name) => this.#shards.nodeOf(name).address);
    if (!other && open.length + running.length === 0) requireAgreement(survey);
    this.#firstSteps = steps;
    await this.#check(transfers, survey);
    if (open.length > 0) {
      const message = `An earlier run left ${nameSlots(open)} open. Finish that soon: after a failover, clients may be missing keys there.`;
      this.#warn({ code: 'open-slots', message });
    }
    if (other) this.#warn({ code: 'another-run', message: other });
    if (running.length > 0) {
      const message = `An earlier run's atomic migration of ${counted(running.length, 'slot')} is still going on.`;
      this.#warn({ code: 'migration-running', message });
    }
    return this.#result(transfers.length === 0 ? survey.nodes.size : 0);
  }

  async #turn(): Promise<void> {
    const { survey, steps } = await this.#look();
    const { journal } = this.#context;
    const running = steps.filter(hasEnds).find((step) => step.running.length > 0);
    if (running) {
      this.#progress.underWay = true;
      return this.#atomic.follow(running);
    }
    reportLateHandovers(survey, this.#progress.planned, journal);
    this.#firstSteps ??= steps;

    // Open slots come first, even in a cluster that is not healthy: clients may be missing their keys.
    const open = steps.filter(hasEnds).filter((step) => step.open.length > 0);
    if (open.length > 0) return this.#finishOpen(open, survey);
    await this.#judgeTask(steps, survey);
    for (const step of steps) await this.#legacy.checkLastKeys(step, survey);
    if (journal.notes.incidents.length > 0 && this.#progress.open.length === 0)
      throw new ClusterError('stopped', '');

    requireHealthy(survey, this.#cluster.topology);
    const transfers = transfersOf(steps, survey, (name) => this.#shards.nodeOf(name).address);
    requireAgreement(survey);
    if (transfers.length === 0) return this.#confirm(steps, survey);
    if (!this.#findings) return this.#check(transfers, survey);
    this.#checkReplicas(transfers[0], survey);
    return this.#move(transfers[0], survey, steps);
  }

  async #look(): Promise<{ survey: Survey; steps: Step[] }> {
    const { surveyor, journal } = this.#context;
    const survey = await surveyor.all();
    if (this.#options.execute) {
      await this.#lock.take(survey);
      if (!this.#journalLoaded) {
        journal.load();
        this.#progress.open = journal.notes.open;
        this.#journalLoaded = true;
      }
    }
    const shards = this.#shards.match(survey);
    const steps = readSteps(this.#plan, survey, shards, this.#progress.open);
    requirePlannedOwners(this.#plan, survey, shards);

    // A drained node becomes a replica of its target, which says nothing of how that shard is meant to be run.
    const drained = new Set(this.#shards.drained().map(({ id }) => id));
    for (const { move, source, remaining } of steps) {
      if (!source || remaining.length === 0) continue;
      const replicas = replicaIds(source, survey).filter((id) => !drained.has(id)).length;
      this.#replicasWanted.set(move, Math.max(replicas, this.#replicasWanted.get(move) ?? 0));
    }
    this.#progress.update(steps);
    this.#saveOpen();
    return { survey, steps };
  }

  async #check(transfers: Transfer[], survey: Survey): Promise<void> {
    for (const transfer of transfers) this.#checkReplicas(transfer, survey);
    const failure = this.#atomicFailures[ATOMIC_FAILURES - 1];
    const choice = { method: this.#options.method, failure };
    this.#findings = await checkTransfers(transfers, survey, this.#loads, choice, this.#context);
    if (this.#findings.method === 'legacy' && (await this.#staysClosed(transfers)))
      await checkRoutes(transfers, survey, this.#loads, this.#context);
    await this.#onChecked(survey, this.#shards);
    // Measuring every key can take long, and is no stall.
    if (!this.#firstFindings) this.#progress.alive();
    this.#firstFindings ??= this.#findings;
    this.#method = this.#findings.method;
    for (const warning of this.#findings.warnings) this.#warn(warning);
  }

  /** A dry run holds no lock, so it looks for a run that has begun while it was checking. */
  async #staysClosed(transfers: Transfer[]): Promise<boolean> {
    if (transfers.some(({ open, running }) => open.length + running.length > 0)) return false;
    if (this.#options.execute) return true;
    const targets = [...new Set(transfers.map(({ target }) => target.node))];
    return !(await findOtherRun(await Promise.all(targets.map((node) => this.#cluster.connect(node)))));
  }

  #checkReplicas({ move, target }: Pick<Transfer, 'move' | 'target'>, survey: Survey): void {
    const wanted = this.#replicasWanted.get(move) ?? 0;
    for (const warning of checkReplicas(target, survey, wanted, this.#options.allowUnreplicated === true))
      this.#warn(warning);
  }

  async #finishOpen(transfers: Transfer[], survey: Survey): Promise<void> {
    for (const transfer of transfers) await this.#legacy.reopen(transfer);
    for (const transfer of transfers) {
      using _watch = watchForFailover([transfer.source, transfer.target], survey);
      await new Migrator(transfer, survey, this.#context).requirePermissions();
      await requireCompatible(transfer, survey);
      for (const load of await this.#legacy.finish(transfer, survey))
        this.#loads.getOrInsert(load.slot, load);
      this.#progress.markMoved(transfer.open);
    }
  }

  async #judgeTask(steps: Step[], survey: Survey): Promise<void> {
    const [slot] = this.#atomic.slots;
    const step = steps.find(({ move }) => move.slots.some(([from, to]) => from <= slot && slot <= to));
    const failure = step && (await this.#atomic.judge(step, survey));
    if (!failure) return;
    this.#atomicFailures.push(failure);
    this.#findings = undefined;
  }

  /** Moves the step's slots by legacy migration, or starts the next of its atomic tasks. */
  async #move(transfer: Transfer, survey: Survey, steps: Step[]): Promise<void> {
    const { source, target } = transfer;
    const { targets, signal } = this.#context;
    const loads = loadsOf(transfer, this.#loads);
    const hasSent =
      this.#progress.underWay && steps.some((step) => step.source === target && step.remaining.length === 0);
    const requireRoomFor = async (some: SlotLoad[]): Promise<void> => {
      stopIfInterrupted(signal);
      const info = await readInfo(target.connection, 'default');
      targets.check(target, info);
      requireRoom(target.node.address, info, total(some, 'memory') + transitBytes(some), hasSent);
    };
    using _watch = watchForFailover([source, target], survey);
    this.#progress.announce();
    await requireRoomFor(loads);
    this.#progress.underWay = true;
    if (this.#method === 'atomic') return await this.#atomic.start(transfer, nextTask(loads, target));

    await this.#legacy.prepare(source);
    for (const window of groupIntoWindows(loads)) {
      await requireRoomFor(window);
      const slots = window.map(({ slot }) => slot);
      await this.#legacy.move(transfer, survey, slots);
      this.#progress.markMoved(slots);
    }
  }

  /** All nodes agree by now. What is left to prove is that the keys which this run moved are on the targets' replicas. */
  async #confirm(steps: Step[], survey: Survey): Promise<void> {
    const waited = this.#progress.stalledMs;
    if (survey.silent.length > 0 && waited < Math.min(LAST_ANSWERS_MS, this.#context.timeoutMs))
      throw new NotReady(survey.silent[0].error.code, survey.silent[0].error.message);
    if (!this.#firstFindings) await this.#check([], survey);
    for (const { move, target } of steps) {
      if (!target || !this.#replicasWanted.get(move)) continue;
      this.#checkReplicas({ move, target }, survey);
      await awaitReplicas(target, survey);
    }
    for (const { node } of survey.silent)
      this.#warn({
        code: 'silent-node',
        message: `${node.address} did not answer. It owns no slots and is left out.`,
      });
    this.#outcome = this.#result(survey.nodes.size);
  }

  #saveOpen(): void {
    const { journal } = this.#context;
    const { open } = this.#progress;
    if (!this.#journalLoaded || open.join() === journal.notes.open.join()) return;
    journal.update(open.length > 0 ? { open } : { open, history: undefined });
  }

  #warn(warning: Warning): void {
    this.#warnings.set(warning.message, warning);
  }

  #isWorthWaiting(error: ClusterError): boolean {
    const waited = this.#progress.stalledMs;
    if (this.#progress.underWay && this.#options.execute)
      return isTemporary(error) && waited < this.#cluster.access.timeoutMs;
    // With nothing under way, it waits only a while, as for a node that has just joined or a replica that is syncing.
    return error instanceof NotReady && waited < this.#context.timeoutMs / 3;
  }

  /** Incidents come first, since they matter more than whatever then stopped the run. */
  #ending(error: ClusterError): ClusterError {
    const { journal } = this.#context;
    const { incidents } = journal.notes;
    if (incidents.length > 0)
      journal.update({ incidents: [], history: this.#progress.open.length > 0 ? 'reported' : undefined });
    const began = (this.#progress.underWay && this.#options.execute) || incidents.length > 0;
    const state = began ? this.#progress.describe() : 'This run has moved nothing.';
    const messages = [...incidents, error].map(({ message }) => message).filter(Boolean);
    return new ClusterError((incidents[0] ?? error).code, `${messages.join('\n')} ${state}`);
  }

  #result(verifiedNodes: number): Moved {
    const { topology } = this.#cluster;
    const failed = nodesOf(topology)
      .filter((node) => node.failed)
      .map(({ address }) => ({
        code: 'failed-node',
        message: `${address} has failed. It owns no slots and is left out.`,
      }));
    return {
      kind: 'apply',
      executed: this.#options.execute === true,
      method: this.#method,
      moves: this.#firstSteps!.map((step) => ({
        from: this.#shards.nodeOf(step.move.from),
        to: this.#shards.nodeOf(step.move.to),
        slots: step.move.slots,
        remaining: toRanges(step.remaining),
        keys: total(loadsOf(step, this.#loads), 'keys'),
        memory: memoryOf(step, this.#loads),
      })),
      targets: [...this.#firstFindings!.peaks].map(([{ info }, { bytes, move }]) => {
        const { used, limit } = roomOf(info);
        return {
          ...this.#shards.nodeOf(move.to),
          usedMemory: used,
          peakMemory: bytes,
          limit: limit === Infinity ? null : limit,
        };
      }),
      emptied: this.#shards.drained(),
      verifiedNodes,
      warnings: [...failed, ...this.#warnings.values()],
    };
  }
}
