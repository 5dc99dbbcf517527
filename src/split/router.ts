// The sink of the scan: sends each key's record to its node's file, and shared records to every file.
import { snapshotError } from '../formats/rdb/faults.ts';
import { Opcode } from '../kernel/contract.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { KeyBatch, KeySink, RecordSink } from '../kernel/tally/sink.ts';
import { NO_OUTPUT } from '../kernel/writer-contract.ts';
import { InputError } from '../model/errors.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import { OutputBuffers } from './buffers.ts';
import { RecordBytes } from './record-bytes.ts';
import type { SharedRecords } from './shared-records.ts';
import type { SnapshotFile } from './snapshot-file.ts';

/** One database of one input. No name occurs twice within it. */
export interface Keyspace {
  name: string;
  database: number;
  /** 1 for each slot in which it has a key. */
  occupied: Uint8Array;
}

interface RouterSettings {
  files: SnapshotFile[];
  /** For each slot, the index of its file. */
  owners: Int32Array;
  shared: SharedRecords;
  spillPath: string;
  mergeDatabases?: boolean;
}

export class Router implements KeySink {
  readonly keyspaces: Keyspace[] = [];
  readonly #settings: RouterSettings;
  readonly #bytes: RecordBytes;
  #snapshot!: { name: string; kernel: Kernel; buffers: OutputBuffers; occupied: Uint8Array };

  constructor(settings: RouterSettings) {
    this.#settings = settings;
    this.#bytes = new RecordBytes(settings.spillPath);
  }

  take({ kernel, rows, name }: KeyBatch): void {
    const { owners, mergeDatabases } = this.#settings;
    const { buffers } = this.#snapshot;
    // A batch never spans two databases, since a record that is no key ends it.
    if (kernel.snapshotDatabase() !== 0 && !mergeDatabases)
      throw otherDatabase(name, kernel.snapshotDatabase());
    for (let row = 0; (row = kernel.routeRecords(row, rows, buffers.bufferBytes)) < rows; row++) {
      const output = owners[kernel.rowSlot(row)];
      if (output === NO_OUTPUT) throw uncoveredSlot(name, kernel.rowSlot(row));
      this.#bytes.read(kernel.rowRecordStart(row), kernel.rowRecordEnd(row), (bytes) =>
        buffers.add(output, bytes),
      );
    }
  }

  readonly records: RecordSink = {
    begin: (kernel, name, header) => {
      const { files, owners, shared } = this.#settings;
      shared.beginSnapshot(name, header);
      kernel.reportRecords();
      new Int32Array(kernel.heap.buffer, kernel.SLOT_OUTPUTS, SLOT_COUNT).set(owners);
      const occupied = new Uint8Array(kernel.heap.buffer, kernel.OCCUPIED_SLOTS, SLOT_COUNT).fill(0);
      this.#snapshot = { name, kernel, buffers: new OutputBuffers(kernel, files), occupied };
    },
    openWindow: (window, offset) => this.#bytes.openWindow(window, offset),
    take: (opcode, start, end) => this.#takeRecord(opcode, start, end),
    closeWindow: (passed) => this.#bytes.closeWindow(this.#snapshot.kernel.openRecordStart(), passed),
  };

  #takeRecord(opcode: number, start: number, end: number): void {
    const { name, kernel, buffers } = this.#snapshot;
    const share = this.#settings.shared.readerOf(opcode, end - start, kernel);
    if (start !== kernel.openRecordStart())
      throw snapshotError(
        'bad-snapshot',
        name,
        start,
        'a key should follow here, after its expiry or idle time. The snapshot is corrupt.',
      );
    if (opcode === Opcode.SelectDatabase || opcode === Opcode.End) this.#endKeyspace();
    if (opcode === Opcode.End) return buffers.flushAll();
    if (!share) return;
    const parts: Buffer[] = [];
    this.#bytes.read(start, end, (bytes, isLast) => {
      parts.push(Buffer.from(bytes));
      const record = isLast && share(Buffer.concat(parts));
      if (record) buffers.addToAll(record);
    });
  }

  #endKeyspace(): void {
    const { name, kernel, occupied } = this.#snapshot;
    if (occupied.includes(1))
      this.keyspaces.push({ name, database: kernel.snapshotDatabase(), occupied: occupied.slice() });
    occupied.fill(0);
  }
}

function otherDatabase(name: string, database: number): InputError {
  return new InputError(
    'outside-database-0',
    `${name} has keys in database ${database}, and the files for a cluster hold only database 0. Give --db 0 to leave them out, or --merge-databases to move them there.`,
  );
}

function uncoveredSlot(name: string, slot: number): InputError {
  return new InputError(
    'uncovered-slots',
    `${name} has a key in slot ${slot}, which no primary of the topology owns. Give every slot an owner, or choose the slots to keep with --slot.`,
  );
}
