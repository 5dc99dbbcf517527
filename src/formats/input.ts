import type { Warning } from '../model/errors.ts';
import type { Source } from '../profile/profile.ts';
import type { Layout } from './layout.ts';

/** A dump or saved profile whose format has been decided. */
export interface Input extends Pick<Source, 'name' | 'format' | 'columns'> {
  layout: Layout;
  warnings: Warning[];
  /** The first 64 KiB of `chunks`, or all of it if that is less. */
  head: Uint8Array;
  /** Set when the bytes on disk are those of `chunks`, so that ranges can be read side by side. */
  file?: { path: string; size: number };
  /** Whether opening its name again, on any thread, gives the same bytes. A pipe's are gone once read. */
  repeatable: boolean;
  /** All bytes from offset 0, decompressed and decoded. Read once; damage arrives as an InputError. */
  chunks(): AsyncIterable<Uint8Array>;
  /** Releases the source, whether it was read or not. */
  close(): Promise<void>;
}
