// What a snapshot tells about its source, and what the user should know of it.
import type { PackedCounts } from '../../kernel/tally/packed.ts';
import type { Warning } from '../../model/errors.ts';
import { FACTS } from '../../model/key-facts.ts';
import { counted } from '../../model/quantities.ts';
import { type Counts, totalLoad } from '../../profile/counts.ts';
import { chooseModel } from '../../servers/memory-models.ts';
import { hasFeature, serverName } from '../../servers/version.ts';
import type { ReadResult } from '../format.ts';
import { badChecksum, checksumText } from './faults.ts';
import { formatName, isNewer, likelyWriter } from './header.ts';
import type { SnapshotEnd, WalkResult } from './walk.ts';

/** Refuses a snapshot whose checksum is wrong. */
export function describeSnapshot<Tallied extends Counts | PackedCounts>(
  name: string,
  { counts, checksum, slackBytes, moduleTypes }: WalkResult<Tallied>,
  ending: SnapshotEnd,
): ReadResult<Tallied> {
  // A server that is set to write no checksum writes 0.
  if (ending.storedChecksum !== 0n && ending.storedChecksum !== checksum.value) {
    throw badChecksum(name, checksum.length, ending.storedChecksum, checksum.value);
  }
  const { is32Bit: _is32Bit, isAofBase: _isAofBase, isDragonfly, ...declared } = ending.aux;
  if (isDragonfly) delete declared.server;
  const { byType, filteredOut } = counts;
  const total = totalLoad(counts);
  const hasKeys = total.keys + filteredOut.keys > 0;
  const rough = roughSizesWarning(ending);
  const source = {
    format: `${isDragonfly ? 'Dragonfly ' : ''}${formatName(ending.header)}`,
    facts: [...FACTS],
    roughBytes: rough ? total.bytes : byType.module.bytes + byType.array.bytes,
    // The kernel adds it up before any filter.
    ...(filteredOut.keys === 0 && { slackBytes }),
    ...(hasKeys &&
      declared.server &&
      hasFeature(declared.server, 'slotMarkersInSnapshots') && { clusterMode: false }),
    ...declared,
    fingerprint: checksumText(checksum.value),
  };
  const warnings = [...(hasKeys && rough ? [rough] : []), ...otherWarnings(ending)];
  return {
    counts,
    source,
    moduleTypes,
    warnings: [
      ...warnings.map(({ code, message }) => ({ code, message: `${name} ${message}` })),
      ...ending.trailerWarnings,
    ],
  };
}

function roughSizesWarning({
  header,
  aux: { server, is32Bit, isDragonfly },
}: SnapshotEnd): Warning | undefined {
  const { measured, server: nearest } = chooseModel(server ?? likelyWriter(header));
  if (server && measured && !is32Bit && !isDragonfly) return undefined;
  const engine = isDragonfly ? 'Dragonfly' : server && serverName(server);
  const writer = engine
    ? `is from ${is32Bit ? 'a 32-bit build of ' : ''}${engine}, whose memory use was not measured`
    : 'does not say which release wrote it';
  return {
    code: 'unmeasured-version',
    message: `${writer}. Its sizes are rough: they follow ${serverName(nearest)}.`,
  };
}

function* otherWarnings({ header, aux, importedKeys }: SnapshotEnd): Generator<Warning> {
  if (isNewer(header)) {
    const message = `is in ${formatName(header)}, a format newer than slotscope. It holds only known types, and was read in full.`;
    yield { code: 'newer-snapshot', message };
  }
  if (importedKeys > 0) {
    const message = `was saved while slots were being imported. Left out: ${counted(importedKeys, 'key')} in those slots, which their source still owns.`;
    yield { code: 'importing-keys', message };
  }
  if (aux.isAofBase) {
    const message = 'is the base of an AOF, so it shows the keys as they were at the last rewrite.';
    yield { code: 'aof-base', message };
  }
}
