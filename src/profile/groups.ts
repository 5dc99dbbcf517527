// The loads of the groups that the user's patterns name.
import { InputError } from '../model/errors.ts';
import { MAX_GROUPS } from '../model/limits.ts';
import type { ByteString } from '../model/name.ts';
import { formatCount } from '../model/quantities.ts';
import type { Usage } from './usage.ts';
import { UsageSum } from './usage.ts';

/** The group of the keys that match no pattern. */
export const OTHER_GROUP = '(other)' as ByteString;

const MOST_PLACES = 1 << 20;

export class GroupSum extends UsageSum {
  constructor() {
    super(MOST_PLACES);
  }

  override add(rows: Iterable<[ByteString, Usage]>): void {
    super.add(rows);
    if (this.rows.size - Number(this.rows.has(OTHER_GROUP)) > MAX_GROUPS) {
      throw new InputError(
        'too-many-groups',
        `--group names more than ${formatCount(MAX_GROUPS)} groups, the limit. Check that (*) marks the tenant and not an id, or take part of the keys at a time with --match.`,
      );
    }
  }
}
