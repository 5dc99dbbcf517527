import type { Analysis } from '../../analysis/result.js';
import type { Document } from '../document.js';
import { adviceOf } from './analysis/advice.js';
import { breakdownSections, inputSection, summarySection } from './analysis/input.js';
import { causeSection, migrationSection, nodeSection, withoutTagsSection } from './analysis/nodes.js';
import { rankingSections, slotSection } from './analysis/rankings.js';
import { verdictOf } from './analysis/verdict.js';
import { createView } from './analysis/view.js';

export { analysisSheet } from './analysis/sheet.js';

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
