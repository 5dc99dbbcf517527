import { readSmallText } from '../io/small-text.ts';
import { InputError } from '../model/errors.ts';
import { SLOT_COUNT, slotsIn } from '../model/slots.ts';
import type { StoredPlan } from './result.ts';
import { PLAN_MARKER, PLAN_VERSION } from './result.ts';

/** Reads the JSON of `plan` or `impact`, and checks that its moves can be carried out. */
export async function parsePlan(text: string, name: string): Promise<StoredPlan> {
  const refuse = (cause: string): InputError =>
    new InputError('bad-plan', `${name}: ${cause}. Write a plan with "slotscope plan --out plan.json".`);

  const v = await import('valibot');
  const json = v.safeParse(v.pipe(v.string(), v.trim(), v.parseJson()), text);
  if (!json.success) throw refuse('this is not JSON, or it was cut short');
  if (!v.is(v.object({ format: v.literal(PLAN_MARKER), version: v.number() }), json.output)) {
    throw refuse('this is not a plan');
  }
  if (json.output.version > PLAN_VERSION) {
    const cause = `this plan has version ${json.output.version}, and this release reads up to ${PLAN_VERSION}`;
    throw new InputError('newer-plan', `${name}: ${cause}. Upgrade slotscope.`);
  }

  const count = v.pipe(v.number(), v.minValue(0));
  const slot = v.pipe(count, v.integer(), v.maxValue(SLOT_COUNT - 1));
  const slots = v.array(
    v.pipe(
      v.strictTuple([slot, slot]),
      v.check(([from, to]) => from <= to, 'The range ends before it starts'),
    ),
  );
  const [id, size] = [v.pipe(v.string(), v.nonEmpty()), v.nullable(count)];
  const schema = v.object({
    format: v.literal(PLAN_MARKER),
    version: v.literal(PLAN_VERSION),
    nodes: v.array(
      v.object({
        id,
        address: v.string(),
        added: v.boolean(),
        slots,
        maxmemory: size,
        replicas: v.optional(v.array(v.object({ id, address: v.string() }))),
        removed: v.optional(v.boolean()),
      }),
    ),
    moves: v.array(v.object({ from: id, to: id, slots, keys: count, bytes: size, memory: size })),
  });
  const parsed = v.safeParse(schema, json.output, { abortEarly: true });
  if (!parsed.success) throw refuse(`${v.getDotPath(parsed.issues[0])}: ${parsed.issues[0].message}`);

  const contradiction = findContradiction(parsed.output);
  if (contradiction) throw refuse(contradiction);
  return parsed.output;
}

function findContradiction({ nodes, moves }: StoredPlan): string | undefined {
  const ids = new Set(nodes.map(({ id }) => id));
  if (ids.size < nodes.length) return 'a node is listed twice';

  const unmoved = new Map<number, string>();
  for (const { id, slots } of nodes) {
    for (const range of slots) {
      for (const slot of slotsIn([range])) {
        if (unmoved.has(slot)) return `slot ${slot} has two owners`;
        unmoved.set(slot, id);
      }
    }
  }
  for (const [index, { from, to, slots }] of moves.entries()) {
    const move = `move ${index + 1}`;
    if (!ids.has(to)) return `${move} goes to a node that the plan does not list`;
    if (from === to) return `${move} goes from a node to itself`;
    if (slots.length === 0) return `${move} has no slots`;
    for (const range of slots) {
      for (const slot of slotsIn([range])) {
        if (unmoved.get(slot) !== from) return `${move} takes slot ${slot} from a node that does not own it`;
        unmoved.delete(slot);
      }
    }
  }
  return undefined;
}

/** Reads the JSON of `plan` or `impact` from a file, or from standard input for `-`. */
export async function readPlan(path: string): Promise<StoredPlan> {
  const { text, name } = await readSmallText(
    path,
    (file) =>
      new InputError('bad-plan', `${file}: this is too large for a plan. Give the JSON of plan or impact.`),
  );
  return parsePlan(text, name);
}
