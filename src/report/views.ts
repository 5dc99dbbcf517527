// Which document and sheet show each kind of result. Each is loaded only when it is needed.
import type { Capacity } from '../analysis/capacity/result.js';
import type { Analysis } from '../analysis/result.js';
import type { SlotLookup } from '../analysis/slot-lookup.js';
import type { Benchmark } from '../bench/result.js';
import type { Applied } from '../live/apply/result.js';
import type { Collection } from '../live/collect/result.js';
import type { Impact, Plan } from '../plan/result.js';
import type { Document, Sheet } from './document.js';

/** Anything that a command yields. */
export type Result = Analysis | Capacity | Plan | Impact | SlotLookup | Collection | Applied | Benchmark;

export interface Views {
  document?: () => Document;
  sheet?: () => Sheet;
}

export async function viewsOf(result: Result): Promise<Views> {
  switch (result.kind) {
    case 'analysis': {
      const { analysisDocument, analysisSheet } = await import('./documents/analysis.js');
      return { document: () => analysisDocument(result), sheet: () => analysisSheet(result) };
    }
    case 'capacity': {
      const { capacityDocument, capacitySheet } = await import('./documents/capacity.js');
      return { document: () => capacityDocument(result), sheet: () => capacitySheet(result) };
    }
    case 'plan':
    case 'impact': {
      const { changeSheet } = await import('./documents/change/ownership.js');
      const { planDocument } = await import('./documents/plan.js');
      const { impactDocument } = await import('./documents/impact.js');
      return {
        document: () => (result.kind === 'plan' ? planDocument(result) : impactDocument(result)),
        sheet: () => changeSheet(result),
      };
    }
    case 'slot': {
      const { slotDocument, slotSheet } = await import('./documents/slot.js');
      return { document: () => slotDocument(result), sheet: () => slotSheet(result) };
    }
    case 'collect': {
      const { collectDocument } = await import('./documents/collect.js');
      return { document: () => collectDocument(result) };
    }
    case 'apply': {
      const { applyDocument, applySheet } = await import('./documents/apply.js');
      return { document: () => applyDocument(result), sheet: () => applySheet(result) };
    }
    case 'bench': {
      const { benchDocument } = await import('./documents/bench.js');
      return { document: () => benchDocument(result) };
    }
  }
}
