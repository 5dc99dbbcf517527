export { decodeProfile } from './decode.ts';
export { encodeProfile } from './encode.ts';
export { readProfile } from './read.ts';
