import { printable } from '../report/escape.ts';

const URL_CREDENTIALS = /\b((?:redis|valkey)s?:\/*)[^\n]*@/gi;
const UNKNOWN_FLAG_VALUE = /(unknown option '[^=\n]*)=.*'/;

/** Messages quote arguments, and a misplaced one may hold a password. */
export function safeMessage(text: string): string {
  return printable(text.replace(URL_CREDENTIALS, '$1').replace(UNKNOWN_FLAG_VALUE, "$1'"));
}
