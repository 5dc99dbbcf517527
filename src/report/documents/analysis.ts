import type { Analysis } from '../../analysis/result.ts';
import type { Document } from '../document.ts';
import { adviceOf } from './analysis/advice.ts';
import { breakdownSections, inputSection, summarySection } from './analysis/input.ts';
import { causeSection, migrationSection, nodeSection, withoutTagsSection } from './analysis/nodes.ts';
import { rankingSections, slotSection } from './analysis/rankings.ts';
import { verdictOf } from './analysis/verdict.ts';
import { createView } from './analysis/view.ts';

export { analysisSheet } from './analysis/sheet.ts';

export function analysisDocument(analysis: Analysis): Document {
  const view = createView(analysis);
  const findings =
    analysis.totals.keys === 0
      ? [nodeSection(view), migrationSection(view)]
      : [
          nodeSection(view),
          causeSection(view),
          withoutTagsSection(view),
          migrationSection(view),
          slotSection(view),
          ...rankingSections(view),
          ...breakdownSections(view),
        ];
  return {
    title: 'Cluster analysis',
    verdict: verdictOf(view),
    advice: adviceOf(view),
    warnings: analysis.warnings.map(({ message }) => message),
    sections: [summarySection(view), ...findings, inputSection(view)].filter(
      (section) => section !== undefined,
    ),
  };
}
