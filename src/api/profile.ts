import { encodeProfile } from '../input/profile/encode.js';
import { knows, type Profile } from '../model/profile.js';
import { counted, formatBytes } from '../model/quantities.js';
import { sumOver } from '../model/slots.js';
import { writeFileAtomically } from './files.js';

export { encodeProfile };

/** Saves a profile, whole or not at all. `scan` and `load` take the file as an input. */
export function saveProfile(profile: Profile, path: string): void {
  writeFileAtomically(path, encodeProfile(profile));
}

/** Such as `1,200 keys (3.40 MiB) from 2 sources`. */
export function summarizeProfile(profile: Profile): string {
  const size = knows(profile, 'bytes') ? ` (${formatBytes(sumOver(profile.slots.bytes))})` : '';
  return `${counted(sumOver(profile.slots.keys), 'key')}${size} from ${counted(profile.sources.length, 'source')}`;
}
