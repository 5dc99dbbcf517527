// What a kind of result adds to its Document on a page.
import type { VNode } from 'preact';
import type { Tone } from '../document.ts';

export interface Stat {
  label: string;
  text: string;
  tone?: Tone;
  note?: string;
}

export interface Chart {
  /** The id of the section that it opens. It is left out if the Document has no such section. */
  section: string;
  view: VNode;
  /** Closes the section instead. */
  last?: boolean;
  /** Whether it shows all that the bars in the section's first table do. */
  replacesBars?: boolean;
}

export interface Figures {
  stats: Stat[];
  charts: Chart[];
  /** Gets a section of its own. */
  slotMap?: VNode;
}
