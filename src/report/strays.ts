// What the reports of analyze, capacity, plan and impact say about keys on a node that does not own their slot.
import type { Strays } from '../analysis/result.ts';
import { counted } from '../model/quantities.ts';
import { bytesCell, code, countCell, figures, muted, names, nodeLabel, slotCell, table } from './cells.ts';
import type { Document, Section, Text } from './document.ts';
import type { Warning } from '../model/errors.ts';

interface Result {
  strays: Strays[];
  nodes: { id: string; address: string }[];
}

const BRIEF_SLOTS = 5;

function labelOf({ nodes }: Result, id: string | null): string | undefined {
  const node = nodes.find((each) => each.id === id);
  return node && nodeLabel(node);
}

/** Puts the stray keys, if there are any, before the rest of a verdict. */
export function withStrays(result: Result, verdict: Document['verdict']): Document['verdict'] {
  const { strays } = result;
  if (strays.length === 0) return verdict;
  const [{ id, input, slots }] = strays;
  const keys = strays.reduce((total, { keys }) => total + keys, 0);
  const holder = labelOf(result, id) ?? `the node of ${input}`;
  const cause =
    strays.length > 1
      ? `${holder} and ${counted(strays.length - 1, 'other node')} hold them in slots that they do not own`
      : `${holder} holds ${keys === 1 ? 'it' : 'them'} in ${slots.length > 1 ? counted(slots.length, 'slot') : `slot ${slots[0].slot}`}, which it does not own`;
  return {
    tone: 'bad',
    text: [`${counted(keys, 'key is', 'keys are')} unreachable: ${cause}. `, verdict.text].flat(),
  };
}

/** The result's warnings, less the one that the verdict gives. */
export function otherWarnings({ strays, warnings }: Result & { warnings: Warning[] }): string[] {
  return warnings
    .filter(({ code }) => code !== 'stray-keys' || strays.length === 0)
    .map(({ message }) => message);
}

/** The commands for the slot with the most stray data. test/analysis/strays.test.ts runs them on real servers. */
export function strayAdvice(result: Result): Text[] {
  if (result.strays.length === 0) return [];
  const [{ id, slots }, ...otherNodes] = result.strays;
  const [{ slot, owner, keys }] = slots;
  const holder = labelOf(result, id);
  if (holder === undefined)
    return ["To see how to recover the unreachable keys, analyze them with their own cluster's topology."];
  const others = slots.length > 1 || otherNodes.length > 0 ? ' Do the same for the other slots.' : '';
  const confirm = 'If slots have moved since these keys were saved, save them again instead.';
  if (owner === null)
    return [
      [
        `To reach the keys of slot ${slot}, which has no owner, run `,
        code(`CLUSTER ADDSLOTS ${slot}`),
        ` on ${holder}. ${confirm}`,
      ],
    ];
  const { address } = result.nodes.find((node) => node.id === owner)!;
  const [, host = 'OWNER_HOST', port = 'OWNER_PORT'] = /^([\w.:-]+):([1-9]\d*)$/.exec(address) ?? [];
  return [
    [
      `Recover or delete the unreachable keys first. On ${holder}, open the slot with `,
      code(`CLUSTER SETSLOT ${slot} IMPORTING ${/^[\da-f]{40}$/.test(owner) ? owner : 'OWNER_ID'}`),
      ' and list them with ',
      code(`CLUSTER GETKEYSINSLOT ${slot} ${keys}`),
      '. For each KEY, send ',
      code('ASKING'),
      ' and then either ',
      code(`MIGRATE ${host} ${port} KEY 0 5000`),
      ', which hands it to the owner unless that has its own, or ',
      code('UNLINK KEY'),
      ' if it is stale. End with ',
      code(`CLUSTER SETSLOT ${slot} STABLE`),
      `.${others} ${confirm}`,
    ],
    [
      'Do not use ',
      code('redis-cli --cluster fix'),
      " for this: it gives the slot to the node with more keys, and the owner's live keys may be lost.",
    ],
  ];
}

export function straySection(result: Result): Section | undefined {
  const { strays, nodes } = result;
  if (strays.length === 0) return undefined;
  const labels = new Map<string | null, string>(nodes.map((node) => [node.id, nodeLabel(node)]));
  const sized = strays[0].bytes !== null;
  const rows = strays.flatMap(({ id, input, slots }) =>
    slots.map(({ slot, owner, keys, bytes }) => [
      slotCell(slot),
      labels.get(id) ?? input,
      labels.get(owner) ?? muted('no owner'),
      countCell(keys),
      ...(sized ? [bytesCell(bytes)] : []),
    ]),
  );
  const columns = [
    ...figures('Slot'),
    ...names('Held by', 'Owner'),
    ...figures('Keys', ...(sized ? ['Bytes'] : [])),
  ];
  return { id: 'strays', title: 'Unreachable keys', blocks: [table(columns, rows, BRIEF_SLOTS)] };
}
