import { InputError } from '../model/errors.ts';
import type { Profile } from './profile.ts';
import { formatBytes } from '../model/quantities.ts';
import type { Input } from '../formats/input.ts';
import { decodeProfile } from './decode.ts';

const MAX_PROFILE_BYTES = 128 << 20;

export async function readProfile(input: Input): Promise<Profile> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of input.chunks()) {
    chunks.push(chunk);
    size += chunk.length;
    if (size <= MAX_PROFILE_BYTES) continue;
    throw new InputError(
      'bad-profile',
      `${input.name}: this is over ${formatBytes(MAX_PROFILE_BYTES)}, the limit for a profile. If it is several joined together, give them as separate files.`,
    );
  }
  return decodeProfile(Buffer.concat(chunks), input.name);
}
