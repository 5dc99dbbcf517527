// Why a snapshot is refused.
import { RdbFault } from '../../kernel/contract.ts';
import type { SnapshotExports } from '../../kernel/readers.ts';
import { InputError } from '../../model/errors.ts';
import { MAX_KEY_BYTES } from '../../model/limits.ts';
import { formatBytes, formatCount } from '../../model/quantities.ts';
import { type AuxFields, formatName, type Header, isNewer } from './header.ts';

const DAMAGED = 'The snapshot is corrupt: copy it again, or take a new one.';

type Wording = (culprit: bigint, header: Header) => [code: string, cause: string];

const corrupt = (cause: string): ReturnType<Wording> => ['corrupt-snapshot', `${cause}. ${DAMAGED}`];

const FAULTS: Record<number, Wording> = {
  [RdbFault.UnknownType]: (byte, header) => [
    'unknown-snapshot-type',
    `unknown type or opcode ${byte} in ${formatName(header)}. ` +
      (isNewer(header)
        ? 'This format is newer than slotscope: update it, or read the running cluster with `slotscope collect`.'
        : 'The snapshot is corrupt, or comes from a fork with types of its own: `slotscope collect` reads a running cluster.'),
  ],
  [RdbFault.UnsupportedType]: (byte) => [
    'unknown-snapshot-type',
    `type or opcode ${byte} cannot be read, since only release candidates wrote it. ` +
      'Unless the snapshot is corrupt, save it again with a released server.',
  ],
  [RdbFault.BadLengthPrefix]: (byte) => corrupt(`impossible length: none begins with the byte ${byte}`),
  [RdbFault.ImpossibleLength]: (length) => corrupt(`impossible length of ${length}`),
  [RdbFault.KeyTooLong]: (length) => [
    'key-too-long',
    `a key of ${formatCount(Number(length))} bytes is past the limit of ${formatBytes(MAX_KEY_BYTES)}. ` +
      'Unless the snapshot is corrupt, rename or delete that key.',
  ],
  [RdbFault.BadCompression]: () => corrupt('a compressed string does not decompress to its stated length'),
  [RdbFault.BadPackedValue]: () => corrupt('a packed value does not match the length in its header'),
  [RdbFault.BadValue]: () => corrupt('a value holds an item of an unknown kind'),
  [RdbFault.BadSlotRange]: () => corrupt('a slot import names slots that do not exist'),
  [RdbFault.BadTemplate]: (id) => corrupt(`there is no hash template with the id ${id}`),
};

const dragonflyType: Wording = (byte) => [
  'unknown-snapshot-type',
  `this snapshot is from Dragonfly, and holds a type or opcode of its own (${byte}), which slotscope cannot read. ` +
    'Give the output of redis-cli --no-raw --scan instead.',
];

export function walkFault(name: string, kernel: SnapshotExports, header: Header, aux: AuxFields): InputError {
  const fault = kernel.snapshotFault();
  const wording = aux.isDragonfly && fault === RdbFault.UnknownType ? dragonflyType : FAULTS[fault];
  const [code, cause] = wording(BigInt.asUintN(64, kernel.snapshotCulprit()), header);
  return snapshotError(code, name, kernel.snapshotOffset(), cause);
}

/** `needed` is how far the record under way reaches, if that is known. */
export function truncation(name: string, size: number, needed = size): InputError {
  const place =
    needed > size ? `inside a value whose length needs ${formatCount(needed - size)} more bytes` : 'early';
  const remedy = 'If it was still being written or copied, wait and try again; otherwise take a new one.';
  return snapshotError(
    'truncated-snapshot',
    name,
    size,
    `the snapshot is truncated or corrupt: it ends ${place}. ${remedy}`,
  );
}

export function badChecksum(name: string, offset: number, stored: bigint, computed: bigint): InputError {
  const cause = `bad checksum: the file says ${checksumText(stored)}, but its contents give ${checksumText(computed)}`;
  return snapshotError('bad-checksum', name, offset, `${cause}. ${DAMAGED}`);
}

export function checksumText(checksum: bigint): string {
  return BigInt.asUintN(64, checksum).toString(16).padStart(16, '0');
}

export function snapshotError(code: string, name: string, offset: number, cause: string): InputError {
  return new InputError(code, `${name}, offset ${offset}: ${cause}`);
}
