export { decodeProfile } from './decode.js';
export { encodeProfile } from './encode.js';
export { readProfile } from './read.js';
