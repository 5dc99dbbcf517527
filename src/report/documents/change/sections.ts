import type { Change } from '../../../plan/result.ts';
import type { Section } from '../../document.ts';
import { commandsSection } from './commands.ts';
import { blockingKeysSection, clientsSection, durationSection } from './migration.ts';
import { memorySection, movesSections, nodesSection } from './ownership.ts';
import type { View } from './view.ts';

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
