// What a running cluster says of its memory. It opens the verdict, since it is what an operator is paged for.
import type { NodeMemory } from '../../../analysis/node-memory.ts';
import { counted, formatBytes, formatPercent } from '../../../model/quantities.ts';
import type { OtherMemory } from '../../../profile/server-state.ts';
import { bytesCell, code, countCell, figures, muted, names, percentCell, table } from '../../cells.ts';
import type { Cell, Document, Section, Stat, Text, Tone } from '../../document.ts';
import type { View } from './view.ts';

const NEARLY_FULL = 0.8;
const FULL = 0.95;
/** Memory besides the keys is named from this share of the node's, and this size. */
const NOTABLE = { share: 0.15, bytes: 4 << 20 };
const NOTABLE_FRAGMENTATION = { share: 0.3, bytes: 64 << 20 };
const BRIEF_NODES = 12;
const SEVERITY: Tone[] = ['muted', 'good', 'warning', 'bad'];

const PARTS: Record<keyof OtherMemory, { name: string; remedy: Text }> = {
  clients: {
    name: 'client buffers',
    remedy: [
      'Find the clients with a large tot-mem in ',
      code('CLIENT LIST'),
      ', and limit them with ',
      code('maxmemory-clients'),
      '.',
    ],
  },
  replication: {
    name: 'the replication backlog',
    remedy: [
      'Check ',
      code('repl-backlog-size'),
      ', and look for a slow replica in ',
      code('INFO replication'),
      '.',
    ],
  },
  scripts: {
    name: 'cached scripts',
    remedy: [
      'Have the application pass values to its scripts as arguments, and then run ',
      code('SCRIPT FLUSH'),
      '.',
    ],
  },
  clusterLinks: {
    name: 'buffers of the cluster bus',
    remedy: [
      'Look for a slow node in ',
      code('CLUSTER LINKS'),
      ', and set ',
      code('cluster-link-sendbuf-limit'),
      '.',
    ],
  },
};

function isNearlyFull({ utilisation }: NodeMemory): boolean {
  return (utilisation ?? 0) >= NEARLY_FULL;
}

/** The largest part of the memory besides the keys, if there is much of that. */
function burdenOf({
  other,
  usedMemory,
}: NodeMemory): ((typeof PARTS)['clients'] & { bytes: number }) | undefined {
  if (!other || other.total < Math.max(NOTABLE.bytes, NOTABLE.share * usedMemory)) return undefined;
  const [part] = (Object.keys(PARTS) as (keyof OtherMemory)[]).sort((a, b) => other[b] - other[a]);
  return { ...PARTS[part], bytes: other[part] };
}

/** A cache is meant to be full, so with it that alone is no emergency. */
function toneOf(node: NodeMemory): Tone | undefined {
  if (!isNearlyFull(node)) return undefined;
  const isCache = node.policy?.startsWith('allkeys') && !burdenOf(node);
  return !isCache && (node.utilisation! >= FULL || node.policy === 'noeviction') ? 'bad' : 'warning';
}

export function withMemory(
  { memory, sampledKeys }: View,
  { tone, text }: Document['verdict'],
): Document['verdict'] {
  const [fullest] = memory;
  const worst = fullest && !isNearlyFull(fullest) ? (memory.find(burdenOf) ?? fullest) : fullest;
  const tones = [tone, ...memory.map(toneOf), worst && burdenOf(worst) && ('warning' as const)];
  const sentences = [
    ...(worst ? memorySentences(worst, memory) : []),
    ...(sampledKeys === null ? [] : ['From a sample:']),
  ];
  return {
    tone: SEVERITY.findLast((each) => tones.includes(each))!,
    text: sentences.length > 0 ? [`${sentences.join(' ')} `, text].flat() : text,
  };
}

function memorySentences(node: NodeMemory, all: NodeMemory[]): string[] {
  const { address, usedMemory, maxmemory, utilisation } = node;
  const burden = burdenOf(node);
  const evicted = all.reduce((sum, { evictedKeys }) => sum + (evictedKeys ?? 0), 0);
  const evictions =
    evicted > 0
      ? [
          `${counted(evicted, 'key has', 'keys have')} been evicted${all.length > 1 ? ' in the cluster' : ''} since start-up.`,
        ]
      : [];
  if (!isNearlyFull(node) && !burden) {
    const subject = all.length > 1 ? 'The fullest primary' : 'The server';
    return utilisation === null
      ? evictions
      : [`${subject} is at ${formatPercent(utilisation)} of maxmemory.`, ...evictions];
  }
  const level =
    maxmemory === null
      ? `uses ${formatBytes(usedMemory)}`
      : `is at ${formatPercent(utilisation!)} of maxmemory (${formatBytes(usedMemory)} of ${formatBytes(maxmemory)})`;
  const others = all.filter((other) => other !== node && isNearlyFull(other)).length;
  return [
    `${address} ${level}${burden ? `, and ${formatBytes(burden.bytes)} of that is ${burden.name}, not keys` : ''}.`,
    ...(isNearlyFull(node) ? consequence(node) : []),
    ...evictions,
    ...(others > 0 ? [`${counted(others, 'more primary is', 'more primaries are')} nearly full.`] : []),
  ];
}

function consequence({ policy, oomErrors }: NodeMemory): string[] {
  if (policy === null) return [];
  if (oomErrors)
    return [`Under ${policy}, it has refused ${counted(oomErrors, 'command')} for want of memory.`];
  if (policy === 'noeviction') return ['Under noeviction, writes fail at the limit.'];
  const only = policy.startsWith('volatile') ? ' that have a TTL, and writes fail once there are none' : '';
  return [`Under ${policy}, at the limit it evicts keys${only}.`];
}

/** It comes before the advice on balance. */
export function memoryAdvice({ memory, balance }: View): Text[] {
  const advice: Text[] = [];
  const burdened = memory.find(burdenOf);
  if (burdened) {
    const { name, remedy } = burdenOf(burdened)!;
    advice.push([`Moving slots will not free ${name} on ${burdened.address}. `, remedy].flat());
  }
  if (balance?.status !== 'skewed' && memory.some((node) => toneOf(node) === 'bad' && !burdenOf(node)))
    advice.push([
      'Raise maxmemory, delete keys or add primaries; ',
      code('slotscope capacity'),
      ' says how many.',
    ]);
  const fragmented = memory.find(
    ({ fragmentation, usedMemory }) =>
      (fragmentation ?? 0) >= Math.max(NOTABLE_FRAGMENTATION.bytes, NOTABLE_FRAGMENTATION.share * usedMemory),
  );
  if (fragmented) {
    advice.push([
      `Fragmentation takes another ${formatBytes(fragmented.fragmentation!)} on ${fragmented.address}, outside maxmemory. `,
      code('activedefrag yes'),
      ' gives it back.',
    ]);
  }
  return advice;
}

export function memoryStats({ memory: [fullest] }: View): Stat[] {
  if (!fullest || fullest.utilisation === null) return [];
  return [
    {
      label: 'Fullest node',
      text: formatPercent(fullest.utilisation),
      note: 'of maxmemory',
      tone: toneOf(fullest),
    },
  ];
}

export function memorySections({ memory }: View): Section[] {
  if (memory.length === 0) return [];
  const rows = memory.map((node): Cell[] => [
    node.address,
    bytesCell(node.usedMemory),
    node.maxmemory === null ? muted('none') : bytesCell(node.maxmemory),
    percentCell(node.utilisation, toneOf(node)),
    bytesCell(node.other?.total, burdenOf(node) && 'warning'),
    countCell(node.evictedKeys),
    node.policy ?? muted('-'),
  ]);
  const parts = memory.map(({ address, other, fragmentation }): Cell[] => [
    address,
    ...[other?.clients, other?.replication, other?.scripts, other?.clusterLinks, fragmentation].map((bytes) =>
      bytesCell(bytes),
    ),
  ]);
  const columns = [
    ...names('Primary'),
    ...figures('Used', 'Limit', 'Full', 'Not keys', 'Evicted'),
    ...names('Policy'),
  ];
  const partColumns = [
    ...names('Primary'),
    ...figures('Clients', 'Backlog', 'Scripts', 'Cluster bus', 'Fragmentation'),
  ];
  return [
    { id: 'memory', title: 'Memory (as the servers gave it)', blocks: [table(columns, rows, BRIEF_NODES)] },
    {
      id: 'other-memory',
      title: 'Memory that is not keys (fragmentation is outside maxmemory)',
      blocks: [table(partColumns, parts, BRIEF_NODES)],
      detail: !memory.some(burdenOf),
    },
  ];
}
