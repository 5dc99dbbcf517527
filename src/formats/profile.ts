// A saved profile as an input. profile/ knows how it is written.
import { isDeepStrictEqual } from 'node:util';
import type { ByteSource } from '../io/source.ts';
import { SCOPE_FLAGS } from '../profile/scope.ts';
import { InputError } from '../model/errors.ts';
import { formatBytes } from '../model/quantities.ts';
import type { Profile } from '../profile/profile.ts';
import type { Scope } from '../profile/scope.ts';
import type { Detection, ProfileFormat } from './format.ts';
import type { Head } from './head.ts';

/** A tool that sorts members moves the marker down, but never below a record's key. */
const PROFILE =
  /^\s*\{\s*(?="(?:(?!"key"(?<!"columns"\s*:\s*\{[^{}]*)).)*?format"\s*:\s*"slotscope-profile")/s;

const MAX_PROFILE_BYTES = 128 << 20;

export interface ProfileDialect {
  kind: 'profile';
}

const DETECTED: Detection<ProfileDialect> = {
  format: 'slotscope profile',
  dialect: { kind: 'profile' },
  warnings: [],
};

export const PROFILE_FORMAT: ProfileFormat<ProfileDialect> = {
  inputFormats: ['profile'],
  detectBytes: (head) => (isProfile(head) ? DETECTED : undefined),
  detectText: (head, _start, { inputFormat }) => (inputFormat || isProfile(head) ? DETECTED : undefined),
  countsInFolder: () => true,
  readProfile,
};

function isProfile(head: Head): boolean {
  return PROFILE.test(head.text.slice(head.start.offset));
}

async function readProfile(input: ByteSource, scope: Scope): Promise<Profile> {
  // It brings in valibot, which takes longer to load than a small scan does.
  const { decodeProfile } = await import('../profile/decode.ts');
  const profile = decodeProfile(await readAll(input), input.name);
  for (const setting of Object.keys(scope) as (keyof Scope)[]) {
    if (isDeepStrictEqual(scope[setting], profile.scope[setting])) continue;
    throw new InputError(
      'needs-scan',
      `${input.name} is a saved profile, and ${SCOPE_FLAGS[setting]} needs a scan of the keys. Give the dump itself, or make the profile again with that flag.`,
    );
  }
  return profile;
}

async function readAll(input: ByteSource): Promise<Buffer> {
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
  return Buffer.concat(chunks);
}
