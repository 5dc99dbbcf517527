import type { CollectedShard, Collection } from '../../live/collect/result.ts';
import { counted, formatBytes } from '../../model/quantities.ts';
import type { Cell, Document, Text } from '../document.ts';
import { bytesCell, code, countCell, muted, nodeLabel } from '../cells.ts';
import { shellWord } from '../escape.ts';

export function collectDocument(result: Collection): Document {
  const { standalone, estimated, totals, shards, warnings } = result;
  const size = totals.bytes === null ? '' : ` (${estimated ? 'about ' : ''}${formatBytes(totals.bytes)})`;
  const origin = standalone ? 'a standalone server' : counted(shards.length, 'shard');
  const figures = ['Slots', 'Keys', 'Size', 'Used', 'Limit'].map((title) => ({
    title,
    align: 'right' as const,
  }));
  const columns = [{ title: 'Primary' }, { title: 'Read on' }, { title: 'Server' }, ...figures];
  return {
    title: 'Collected',
    verdict: {
      tone: 'good',
      text: `${estimated ? 'Counted' : 'Read'} ${counted(totals.keys, 'key')}${size} from ${origin}.`,
    },
    advice: adviceOf(result),
    warnings: warnings.map(({ message }) => message),
    sections: [
      { id: 'shards', title: 'Shards', blocks: [{ kind: 'table', columns, rows: shards.map(shardRow) }] },
    ],
  };
}

function adviceOf({ files, standalone }: Collection): Text[] {
  if (!files) return [];
  const { profile, topology } = files;
  const isFound = topology === undefined || topology === `${profile}.nodes.txt`;
  const owners = standalone ? ['--nodes', '3'] : isFound ? [] : ['--topology', topology];
  return [['Next: ', code(['slotscope', 'analyze', profile, ...owners].map(shellWord).join(' '))]];
}

function shardRow(shard: CollectedShard): Cell[] {
  const { replica, server, slots, keys, bytes, usedMemory, maxmemory } = shard;
  return [
    nodeLabel(shard),
    replica ?? muted('itself'),
    server ? `${server.family} ${server.version}` : muted('-'),
    countCell(slots),
    countCell(keys),
    bytesCell(bytes),
    bytesCell(usedMemory),
    maxmemory === 0 ? muted('none') : bytesCell(maxmemory),
  ];
}
