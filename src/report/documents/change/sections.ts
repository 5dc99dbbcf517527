import type { Change } from '../../../plan/result.js';
import type { Section } from '../../document.js';
import { commandsSection } from './commands.js';
import { blockingKeysSection, clientsSection, durationSection } from './migration.js';
import { memorySection, movesSections, nodesSection } from './ownership.js';
import type { View } from './view.js';

/** The sections of any change, with a plan's `judgement` after the moves. */
export function changeSections(change: Change, view: View, judgement: Section[] = []): Section[] {
  const moving = change.moves.length > 0;
  return [
    nodesSection(change, view),
    ...memorySection(change, view),
    ...(moving ? movesSections(change, view) : []),
    ...judgement,
    ...blockingKeysSection(change, view),
    ...(moving ? [durationSection(change), clientsSection(change)] : []),
    ...commandsSection(change),
  ];
}
