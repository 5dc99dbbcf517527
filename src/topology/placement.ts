// Which zone and machine each node runs in: a CSV with the columns `node`, and `zone`, `machine` or both.
import { readSmallText } from '../io/small-text.ts';
import { InputError } from '../model/errors.ts';
import type { ClusterNode, Topology } from './topology.ts';
import { hostOf } from './topology.ts';

export interface NodePlacement {
  /** An id or its first 8 or more characters, an address, or a host. */
  node: string;
  zone?: string;
  machine?: string;
}

const PLACES = ['zone', 'machine'] as const;
const DELIMITER = /[,;\t]/;
const LEAST_ID_LENGTH = 8;
const NAMED_NODES = 3;

export async function readPlacement(path: string): Promise<NodePlacement[]> {
  const { text, name } = await readSmallText(path, (file, limit) => badFile(file, `it is over ${limit}`));
  const [header, ...rows] = await parseRows(text, name);
  const titles = header.map((title) => title.toLowerCase());
  const twice = ['node', ...PLACES].find((title) => titles.indexOf(title) !== titles.lastIndexOf(title));
  if (twice) throw badFile(name, `it has two ${twice} columns`);
  if (rows.length === 0) throw badFile(name, 'it lists no node');
  return rows.map((row) => {
    const cell = (title: string): string | undefined => row[titles.indexOf(title)] || undefined;
    const node = cell('node');
    if (node === undefined) throw badFile(name, `the row "${row.join()}" names no node`);
    return { node, zone: cell('zone'), machine: cell('machine') };
  });
}

async function parseRows(text: string, name: string): Promise<string[][]> {
  const { parse } = await import('csv-parse/sync');
  // A title or a note may stand above the header.
  const lines = text.split(/\r\n?|\n/);
  const headerAt = lines.findIndex((line) => {
    const titles = line
      .toLowerCase()
      .split(DELIMITER)
      .map((title) => title.replaceAll('"', '').trim());
    return titles.includes('node') && PLACES.some((place) => titles.includes(place));
  });
  if (headerAt < 0) throw badFile(name, 'no header names its columns');
  try {
    return parse(lines.fill('', 0, headerAt).join('\n'), {
      delimiter: DELIMITER.exec(lines[headerAt])![0],
      comment: '#',
      comment_no_infix: true,
      trim: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      relax_column_count_less: true,
    });
  } catch (error) {
    throw badFile(name, (error as Error).message);
  }
}

function badFile(name: string, cause: string): InputError {
  return new InputError(
    'bad-placement',
    `${name}: ${cause}. A placement is a CSV with the columns node, and zone, machine or both.`,
  );
}

/** Gives each node its zone and machine. Rows for other nodes are ignored, so one file can serve a fleet. */
export function placeNodes(topology: Topology, placement: readonly NodePlacement[]): Topology {
  const byName = Map.groupBy(placement, ({ node }) => node.toLowerCase().replace(/[[\]]|@\d+$/g, ''));
  const place = <Node extends ClusterNode>(node: Node): Node => {
    const rows = namesOf(node).map((name) => byName.get(name.toLowerCase()) ?? []);
    const [zone, machine] = PLACES.map((kind) => placeOf(node, kind, rows));
    return { ...node, zone: zone ?? node.zone, machine };
  };
  const primaries = topology.primaries.map((primary) => ({
    ...place(primary),
    replicas: primary.replicas.map(place),
  }));

  const working = primaries
    .filter(({ slots }) => slots.length > 0)
    .flatMap((primary) => [primary, ...primary.replicas])
    .filter(({ failed }) => !failed);
  for (const kind of PLACES.filter((kind) => placement.some((row) => row[kind]))) {
    const missing = working.filter((node) => node[kind] === undefined).map(({ address }) => address);
    if (missing.length === 0) continue;
    const more = missing.length > NAMED_NODES ? ` and ${missing.length - NAMED_NODES} more` : '';
    throw new InputError(
      'bad-placement',
      `The placement gives no ${kind} for ${missing.slice(0, NAMED_NODES).join(', ')}${more}. Add a row for each, by id, address or host.`,
    );
  }
  return { ...topology, primaries };
}

/** The most specific first, so that a row for one node overrules the row for its host. */
function namesOf(node: ClusterNode): string[] {
  const { id, address, hostname } = node;
  const idStarts = Array.from({ length: id.length - LEAST_ID_LENGTH }, (_, cut) => id.slice(0, -cut - 1));
  const port = address.slice(address.lastIndexOf(':'));
  // In Kubernetes, the first label of a host name is the pod's name.
  const hostnames = hostname ? [hostname + port, hostname, hostname.split('.')[0]] : [];
  return [id, ...(id === address ? [] : idStarts), address, ...hostnames, hostOf(node) ?? address];
}

function placeOf(node: ClusterNode, kind: 'zone' | 'machine', rows: NodePlacement[][]): string | undefined {
  const [first, second] =
    rows.map((alike) => new Set(alike.flatMap((row) => row[kind] ?? []))).find(({ size }) => size > 0) ?? [];
  if (second === undefined) return first;
  throw new InputError(
    'bad-placement',
    `The placement gives two ${kind}s for ${node.address}: ${first} and ${second}. Remove one row.`,
  );
}
