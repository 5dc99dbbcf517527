// Which document and sheet show each kind of result. Each is loaded only when it is needed.
import type { Capacity } from '../capacity/result.ts';
import type { Analysis } from '../analysis/result.ts';
import type { SlotLookup } from '../analysis/slot-lookup.ts';
import type { Benchmark } from '../bench/result.ts';
import type { Applied } from '../live/apply/result.ts';
import type { Collection } from '../live/collect/result.ts';
import type { Impact, Plan } from '../plan/result.ts';
import type { Document, Sheet } from './document.ts';

/** Anything that a command yields. */
export type Result = Analysis | Capacity | Plan | Impact | SlotLookup | Collection | Applied | Benchmark;

export interface Views {
  document?: () => Document;
  sheet?: () => Sheet;
}

export async function viewsOf(result: Result): Promise<Views> {
  switch (result.kind) {
    case 'analysis': {
      const { analysisDocument, analysisSheet } = await import('./documents/analysis.ts');
      return { document: () => analysisDocument(result), sheet: () => analysisSheet(result) };
    }
    case 'capacity': {
      const { capacityDocument, capacitySheet } = await import('./documents/capacity.ts');
      return { document: () => capacityDocument(result), sheet: () => capacitySheet(result) };
    }
    case 'plan':
    case 'impact': {
      const { changeSheet } = await import('./documents/change/ownership.ts');
      const { planDocument } = await import('./documents/plan.ts');
      const { impactDocument } = await import('./documents/impact.ts');
      return {
        document: () => (result.kind === 'plan' ? planDocument(result) : impactDocument(result)),
        sheet: () => changeSheet(result),
      };
    }
    case 'slot': {
      const { slotDocument, slotSheet } = await import('./documents/slot.ts');
      return { document: () => slotDocument(result), sheet: () => slotSheet(result) };
    }
    case 'collect': {
      const { collectDocument } = await import('./documents/collect.ts');
      return { document: () => collectDocument(result) };
    }
    case 'apply': {
      const { applyDocument, applySheet } = await import('./documents/apply.ts');
      return { document: () => applyDocument(result), sheet: () => applySheet(result) };
    }
    case 'bench': {
      const { benchDocument } = await import('./documents/bench.ts');
      return { document: () => benchDocument(result) };
    }
  }
}
