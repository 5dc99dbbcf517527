// What to do where a server could not give its slots or its keys, or where its load is in neither.
import type { Warning } from '../../model/errors.ts';
import { formatCount, formatPercent } from '../../model/quantities.ts';
import { commandSpecs } from '../../servers/commands.ts';
import { serverName, type ServerVersion } from '../../servers/version.ts';
import type { TrackingState } from './hotkeys.ts';
import { MOST_PROBED_KEYS } from './probe.ts';
import type { NodeWork, NoSlotFigures } from './sample.ts';

const USE_MONITOR =
  "save each primary's MONITOR output for a few seconds, and give those files to slotscope traffic";

export function noSlotsWarning(
  address: string,
  cause: NoSlotFigures | 'standalone',
  server?: ServerVersion,
): Warning {
  const setting = server?.family === 'redis' ? '"cpu net" (or yes, where that is refused)' : 'yes';
  const causes = {
    standalone: `${address} is a standalone server, so it keeps no figures for slots. To see them, and what would fail in a cluster, save its MONITOR output for a few seconds, and give that file to slotscope traffic.`,
    unsupported: `${address} (${server ? serverName(server) : 'unknown version'}) has no CLUSTER SLOT-STATS, which came with Redis 8.2 and Valkey 8.0, so there are figures for nodes only. For slots and keys, ${USE_MONITOR}.`,
    forbidden: `The ACL on ${address} forbids CLUSTER SLOT-STATS, so there are no figures for slots. Grant +cluster|slot-stats to this user.`,
    disabled: `${address} does not count CPU time and bytes for each slot, so there are no figures for slots. Run CONFIG SET cluster-slot-stats-enabled ${setting} on every primary, or ${USE_MONITOR}.`,
  };
  return { code: 'no-slot-figures', message: causes[cause] };
}

/** From this part of a primary's CPU time, commands without keys are pointed out. */
const KEYLESS_SHARE = 0.5;
const KEYLESS_CORES = 0.001;

/** Such commands are in no slot, so a primary's share of the slots' traffic does not show them. */
export function keylessWarnings(
  address: string,
  { byCommand, cpuMicroseconds }: NodeWork,
  seconds: number,
): Warning[] {
  const keyless = byCommand
    .filter(({ command }) => command !== 'exec' && commandSpecs().get(command)?.rule === 'none')
    .sort((a, b) => b.cpuMicroseconds! - a.cpuMicroseconds!);
  const spent = keyless.reduce((total, command) => total + command.cpuMicroseconds!, 0);
  if (spent <= Math.max(KEYLESS_SHARE * cpuMicroseconds!, KEYLESS_CORES * seconds * 1e6)) return [];
  const message = `${address} spent ${formatPercent(spent / cpuMicroseconds!)} of its time in commands without keys, above all ${keyless[0].command.replace('|', ' ').toUpperCase()}. They count in no slot, and moving slots does not move them.`;
  return [{ code: 'keyless-load', message }];
}

/** `usesLfu` is whether its counters have been tried. */
export function noKeysWarning(
  address: string,
  slot: number,
  tracking: TrackingState,
  usesLfu: boolean,
): Warning {
  const remedies: Record<TrackingState, string> = {
    own: '',
    shared: "Someone else's HOTKEYS tracking is running there, and was left alone. Run again when it is over",
    kept: "It holds the results of someone's HOTKEYS tracking, which were left alone. If nobody needs them, run HOTKEYS RESET there",
    forbidden: 'Grant +hotkeys to this user',
    unsupported: usesLfu
      ? `Its LFU counters tell only for a slot of up to ${formatCount(MOST_PROBED_KEYS)} keys, and need +object and +cluster|getkeysinslot`
      : 'That takes HOTKEYS (Redis 8.6 and later) or an LFU maxmemory-policy',
  };
  return {
    code: 'no-hot-keys',
    message: `${address} could not show which key makes slot ${slot} busy. ${remedies[tracking]}. Otherwise, ${USE_MONITOR}.`,
  };
}
