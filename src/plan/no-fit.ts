// Why no plan exists, and what would make one.
import { CheckError } from '../model/errors.ts';
import { counted, formatBytes, formatCount } from '../model/quantities.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import type { Problem } from './planner/problem.ts';
import { highest, MAX_PRIMARIES, sum, sumByNode } from './planner/problem.ts';
import { fitsInMemory } from './planner/solve.ts';
import type { Request } from './request.ts';
import { movesBytes } from './request.ts';

export function explainNoFit(request: Request): CheckError {
  const { scene, problem } = request;
  const { memory, memoryRoom, weights, pinned } = problem;
  const newRoom = scene.newNodeRoom;
  const noFit = (cause: string): CheckError => new CheckError('no-plan-fits', `No plan fits: ${cause}.`);
  if (problem.budget < Infinity && fitsInMemory(problem, scene.before)) return noFit(overBudget(request));

  const pinnedMemory = sumByNode(
    memory.map((size, slot) => size * pinned[slot]),
    scene.before,
    weights.length,
  );
  const stuck = scene.nodes.find((_, node) => pinnedMemory[node] > memoryRoom[node]);
  if (stuck) {
    const what =
      scene.baseMemory > stuck.maxmemory!
        ? `an empty server, about ${formatBytes(scene.baseMemory)}`
        : 'its pinned slots';
    return noFit(
      `the maxmemory of ${stuck.address} is less than it needs for ${what}. No number of nodes would help; raise --maxmemory`,
    );
  }
  const rooms = memoryRoom.filter((_, node) => weights[node] > 0);
  const slot = highest(SLOT_COUNT, (each) => (pinned[each] ? 0 : memory[each]));
  if (memory[slot] > Math.max(newRoom, ...rooms)) {
    return noFit(
      `slot ${slot} alone needs ${formatBytes(memory[slot])}, more than any node has room for. ` +
        'No number of nodes would help; raise --maxmemory, or spread its keys over more slots',
    );
  }

  const needed = sum(memory.filter((_, each) => !pinned[each] || weights[scene.before[each]] > 0));
  const cause =
    needed > sum(rooms)
      ? `the keys need ${formatBytes(needed)}, and ${counted(rooms.length, 'primary has', 'primaries have')} room for ${formatBytes(sum(rooms))} under maxmemory`
      : `no way was found to move whole slots among ${counted(rooms.length, 'primary', 'primaries')} within maxmemory`;
  const more = fewestMore(request, newRoom, Math.max(1, Math.ceil((needed - sum(rooms)) / newRoom)));
  if (more === undefined) return noFit(`${cause}. More nodes of this size would not help; raise --maxmemory`);
  const add = more + scene.nodes.filter(({ added }) => added).length;
  return noFit(
    `${cause}. ${formatCount(rooms.length + more)} primaries would fit: plan with --add ${add}, or raise --maxmemory`,
  );
}

function overBudget({ scene, problem }: Request): string {
  const { cost, weights, pinned, budget } = problem;
  const format = (amount: number): string =>
    movesBytes(scene) ? formatBytes(amount) : counted(Math.floor(amount), 'key');
  const drained = sum(cost.filter((_, slot) => weights[scene.before[slot]] === 0 && !pinned[slot]));
  const need =
    drained > budget ? `draining moves ${format(drained)},` : 'getting every node under maxmemory moves';
  return `${need} more than the budget of ${format(budget)}. Raise --budget`;
}

/** Doubles the step from `least` until the slots fit, then bisects. */
function fewestMore({ scene, problem }: Request, room: number, least: number): number | undefined {
  const most = MAX_PRIMARIES - problem.weights.length;
  const fits = (count: number): boolean => fitsInMemory(withMoreNodes(problem, count, room), scene.before);
  if (room <= 0 || least > most) return undefined;
  let [tooFew, enough] = [least - 1, least];
  for (let step = 1; !fits(enough); step *= 2) {
    if (enough === most || step > 4 * (least + problem.weights.length)) return undefined;
    [tooFew, enough] = [enough, Math.min(most, enough + step)];
  }
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (fits(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}

function withMoreNodes(problem: Problem, count: number, room: number): Problem {
  const extend = (values: Float64Array, value: number): Float64Array =>
    Float64Array.from([...values, ...Array<number>(count).fill(value)]);
  return { ...problem, weights: extend(problem.weights, 1), memoryRoom: extend(problem.memoryRoom, room) };
}
