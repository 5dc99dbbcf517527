// All that goes to stderr passes through here, so that no message can forget a password or --redact.
import { hideQuoted } from '../model/errors.ts';
import { printable } from '../report/escape.ts';

const URL_CREDENTIALS = /\b((?:redis|valkey)s?:\/*)[^\n]*@/gi;
const UNKNOWN_FLAG_VALUE = /(unknown option '[^=\n]*)=.*'/;

/** Messages quote arguments, and a misplaced one may hold a password. */
export function safeMessage(text: string): string {
  const safe = text.replace(URL_CREDENTIALS, '$1').replace(UNKNOWN_FLAG_VALUE, "$1'");
  // Not the parsed flag: parsing may fail before it comes to that.
  return printable(process.argv.includes('--redact') ? hideQuoted(safe) : safe);
}

/** Writes a line to stderr. */
export function tell(text: string, whenWritten?: () => void): void {
  process.stderr.write(`${safeMessage(text)}\n`, whenWritten);
}
