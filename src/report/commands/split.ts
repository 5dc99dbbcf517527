import { counted, formatBytes } from '../../model/quantities.ts';
import { countSlots, formatRanges } from '../../model/slots.ts';
import type { Split, SplitNode } from '../../split/result.ts';
import { bytesCell, code, countCell, figures, firstRanges, muted, names, paragraph } from '../cells.ts';
import { type Cell, type Document, type Section, type Sheet, sheetOf, type Text } from '../document.ts';

const SHOWN_RANGES = 3;

export function splitDocument(result: Split): Document {
  const { into, totals, nodes, warnings } = result;
  const columns = [...names('Folder'), ...figures('Slots', 'Keys', 'Size', 'File'), ...names('Ranges')];
  const rows = nodes.flatMap(nodeRows);
  const snapshots = counted(nodes.length, 'snapshot');
  return {
    title: 'Split',
    verdict: {
      tone: 'good',
      text: [
        `Wrote ${counted(totals.keys, 'key')} as ${snapshots} (${formatBytes(totals.fileBytes)}) in `,
        code(into),
        '.',
      ],
    },
    advice: adviceOf(result),
    warnings: warnings.map(({ message }) => message),
    sections: [
      {
        id: 'nodes',
        title: 'Nodes',
        blocks: [{ kind: 'table', columns, rows, fixedOrder: rows.length > nodes.length }],
      },
      ...elastiCacheSections(nodes),
    ],
  };
}

export function splitSheet({ nodes }: Split): Sheet {
  return sheetOf(nodes, {
    id: ({ id }) => id,
    address: ({ address }) => address,
    folder: ({ folder }) => folder,
    ranges: ({ ranges }) => formatRanges(ranges),
    keys: ({ keys }) => keys,
    bytes: ({ bytes }) => bytes,
    file_bytes: ({ fileBytes }) => fileBytes,
  });
}

function adviceOf({ nodes, hasNodesConf, format, needs, takenAt, leftOut }: Split): Text[] {
  const start: Text = hasNodesConf
    ? [
        'Start each server in its folder, with ',
        code('cluster-enabled yes'),
        ' and ',
        code('appendonly no'),
        `${nodes.some(({ replicas }) => replicas.length > 0) ? ', the primaries first' : ''}. They form the cluster by themselves.`,
      ]
    : [
        'The folders have no nodes.conf, because the topology does not give each node an IP address and a port. With those, starting the servers is the whole restore.',
      ];
  const time = takenAt === null ? 'the snapshot' : `${takenAt.slice(0, 19).replace('T', ' ')} UTC`;
  return [
    start,
    `The files are in ${format}, the format of ${needs}. Writes after ${time} may not be in them.`,
    ...(leftOut.keys > 0 ? [`The filters left out ${counted(leftOut.keys, 'key')}.`] : []),
  ];
}

function nodeRows({ folder, ranges, keys, bytes, fileBytes, replicas }: SplitNode): Cell[][] {
  const figuresOfNode = [
    countCell(countSlots(ranges)),
    countCell(keys),
    bytesCell(bytes),
    bytesCell(fileBytes),
  ];
  return [
    [code(folder), ...figuresOfNode, firstRanges(ranges, SHOWN_RANGES)],
    ...replicas.map((replica) => [
      code(replica.folder),
      ...figuresOfNode.map(() => ''),
      [muted('replica of '), code(folder)],
    ]),
  ];
}

/** Its documented form has one range for each shard. */
function elastiCacheSections(nodes: SplitNode[]): Section[] {
  if (nodes.some(({ ranges }) => ranges.length !== 1)) return [];
  const groups = nodes.map(({ ranges: [[from, to]] }) => `Slots=${from}-${to}`);
  const blocks: Section['blocks'] = [
    paragraph([
      'For ',
      code('aws elasticache create-replication-group'),
      ", in the form of Amazon's reference. It was not run against the service.",
    ]),
    {
      kind: 'commands',
      lines: [`--num-node-groups ${nodes.length} --node-group-configuration ${groups.join(' ')}`],
    },
  ];
  return [{ id: 'elasticache', title: 'Amazon ElastiCache', blocks, detail: true }];
}
