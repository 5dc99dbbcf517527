// Which document and sheet show each kind of result. Each is loaded only when it is needed.
import type { Document, Sheet } from './document.js';

/** Anything that a command yields. */
export type Result = { kind: string };

export interface Views {
  document?: () => Document;
  sheet?: () => Sheet;
}

export async function viewsOf(_result: Result): Promise<Views> {
  return {};
}
