// Whether an input is a snapshot, and whether it is one that was wrapped or changed on its way here.
import type { Head } from '../head.ts';
import type { InputFormat } from '../options.ts';

/** The version is followed by a binary opcode, or by nothing in a cut file. Followed by text, it is a key. */
const SNAPSHOT = /^(REDIS\d{4}|VALKEY\d{3})[^ -~\r\n]|^(REDIS|VALKEY)\d*$/;

/* oxlint-disable no-control-regex -- magic numbers are made of control characters */
const UNREADABLE: [sign: RegExp, code: string, message: string][] = [
  [
    /^VCS[\x01-\x08]/,
    'compressed-snapshot',
    "this snapshot is in Valkey's LZ4 envelope, which slotscope cannot open. Run CONFIG SET rdbcompression yes, and save it again.",
  ],
  [
    // The length of these names is 10, which is also a line feed.
    /^(REDIS\d{4}|VALKEY\d{3}).{0,64}\xfa\r+\n(redis-bits|valkey-ver)/s,
    'mangled-snapshot',
    'this snapshot went through a terminal or a transfer as text, which put a CR before each LF. Copy it again without a TTY: leave -t out of kubectl exec, docker exec or ssh.',
  ],
  [
    /^(\xef\xbb\xbf)?(REDIS\d{4}|VALKEY\d{3})(\?|[\xc2-\xef][\x80-\xbf]+)\t?(redis-ver|\r?\nvalkey-ver)/,
    'mangled-snapshot',
    'this snapshot was decoded and saved as text, which replaced its binary bytes. Copy it again as binary, or have redis-cli --rdb FILE write it.',
  ],
];
/* oxlint-enable no-control-regex */

export function isSnapshot(head: Head, inputFormat?: InputFormat): boolean {
  if (inputFormat === 'list') return false;
  for (const [sign, code, message] of UNREADABLE) if (sign.test(head.text)) throw head.error(code, message);
  return inputFormat === 'rdb' || SNAPSHOT.test(head.text);
}
