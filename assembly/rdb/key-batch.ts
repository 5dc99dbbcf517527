// The way from the walker into the tally.
import { tallyBatch } from '../tally';
import { Text } from './text';

export class KeyBatch {
  /** In the batch so far. */
  static rows: u32 = 0;
  /** Over the whole snapshot. */
  static slackBytes: i64 = 0;

  static flush(): void {
    if (KeyBatch.rows > 0) tallyBatch(KeyBatch.rows);
    KeyBatch.rows = 0;
    Text.clearArena();
  }
}
