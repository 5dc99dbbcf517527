// What a prediction rests on, in words.
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { counted, formatBytes, formatPercent } from '../model/quantities.ts';
import { sumOver } from '../model/slots.ts';
import type { Basis } from './basis.ts';
import { isSnapshot } from './basis.ts';
import { layoutOf, serverName } from '../servers/servers.ts';

export function listAssumptions(profile: Profile, basis: Basis, corrections: readonly number[]): string[] {
  const lines = [
    ...aboutServer(profile, basis),
    ...aboutSizes(profile, basis),
    aboutCorrections(corrections),
  ];
  return lines.filter((line) => line !== false);
}

function aboutCorrections(corrections: readonly number[]): string | false {
  const count = corrections.filter((bytes) => bytes !== 0).length;
  const total = corrections.reduce((sum, bytes) => sum + bytes, 0);
  return (
    count > 0 &&
    `${counted(count, 'primary', 'primaries')} reported ${formatBytes(Math.abs(total))} ${total < 0 ? 'less' : 'more'} used_memory ` +
      'than the model gives. The prediction follows that, and takes the difference to grow and move with the keys.'
  );
}

function aboutServer({ sources }: Profile, { server, origin, guessed }: Basis): (string | false)[] {
  const name = serverName(server);
  const { caveat } = layoutOf(server);
  const layouts = new Set(sources.flatMap((source) => (source.server ? [layoutOf(source.server)] : [])));
  return [
    guessed
      ? `The input names no server, so ${name} in cluster mode is assumed. Name yours with --server.`
      : `The server is ${name} in cluster mode, on 64 bits with its bundled allocator and default settings.`,
    caveat !== undefined && `${name} ${caveat}`,
    layouts.size > 1 && `The inputs come from different versions. All nodes get the tables of ${name}.`,
    layoutOf(origin) !== layoutOf(server) &&
      `Values keep the sizes that they have on ${serverName(origin)}; only the tables around them change.`,
  ];
}

function aboutSizes(profile: Profile, { keySize, origin, roundingShare }: Basis): (string | false)[] {
  const { sources, slots } = profile;
  const sized = keySize === undefined;
  const roughBytes = sources.reduce((sum, source) => sum + (source.roughBytes ?? 0), 0);
  return [
    !sized &&
      `The input has no sizes, so every key is taken to have a MEMORY USAGE of ${formatBytes(keySize)}.`,
    sized &&
      sources.some(({ server }) => !server) &&
      `The dump's sizes are taken to be MEMORY USAGE on ${serverName(origin)}. If they are value lengths or serialized sizes, the real memory is higher.`,
    sized &&
      sources.some(isSnapshot) &&
      'A snapshot gives sizes as after a restart. Values that grew in place take more.',
    sized &&
      roughBytes > 0 &&
      `${formatPercent(roughBytes / sumOver(slots.bytes))} of the bytes are only roughly estimated.`,
    roundingShare > 0 &&
      `${formatPercent(roundingShare)} is added for allocator rounding that this version does not report.`,
    !knows(profile, 'expiry') &&
      sumOver(slots.expiringKeys) === 0 &&
      'The input does not say which keys expire, so none is taken to. Each that does takes about 35 bytes more.',
  ];
}
