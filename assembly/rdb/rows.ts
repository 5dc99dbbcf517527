// The way from the walker into the tally.
import { tallyBatch } from '../tally';
import { Text } from './text';

export class Rows {
  /** In the batch so far. */
  static count: u32 = 0;
  /** Over the whole snapshot. */
  static slackBytes: i64 = 0;

  static flush(): void {
    if (Rows.count > 0) tallyBatch(Rows.count);
    Rows.count = 0;
    Text.clearArena();
  }
}
