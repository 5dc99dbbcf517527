// The loads of the groups that the user's patterns name.
import { InputError } from '../model/errors.ts';
import { MAX_GROUPS } from '../model/limits.ts';
import type { ByteString } from '../model/name.ts';
import { formatCount } from '../model/quantities.ts';
import { UsageSum } from './sum-usages.ts';
import type { UsageTable } from './usage.ts';

/** The group of the keys that match no pattern. */
export const OTHER_GROUP = '(other)' as ByteString;

const MOST_PLACES = 1 << 20;

export class GroupSum extends UsageSum {
  constructor() {
    super(MOST_PLACES);
  }

  override add(table: UsageTable): void {
    super.add(table);
    if (this.size - Number(this.has(OTHER_GROUP)) > MAX_GROUPS) {
      throw new InputError(
        'too-many-groups',
        `--group names more than ${formatCount(MAX_GROUPS)} groups, the limit. Check that (*) marks the tenant and not an id, or take part of the keys at a time with --match.`,
      );
    }
  }
}
