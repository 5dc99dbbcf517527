import { missingPrimaries, partialDumpWarnings } from '../analysis/partial-dump.ts';
import { listAddresses, repeatWarnings } from '../analysis/warnings.ts';
import type { Warning } from '../model/errors.ts';
import type { Profile } from '../profile/profile.ts';
import { isFiltered } from '../profile/profile.ts';
import { counted } from '../model/quantities.ts';
import { countSlots } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import { uncoveredSlots } from '../topology/topology.ts';

/** What would make a plan wrong. `plan` refuses for any of these, and `impact` warns. */
export function findDoubts(profile: Profile, topology: Topology, complete = false): Warning[] {
  const doubts: Warning[] = [];
  const uncovered = uncoveredSlots(topology);
  const { migrating } = topology;
  if (uncovered.length > 0) {
    doubts.push({
      code: 'uncovered-slots',
      message:
        `${counted(countSlots(uncovered), 'slot is', 'slots are')} uncovered, starting at slot ${uncovered[0][0]}: no primary ` +
        'owns them. Mend that with redis-cli --cluster fix, and save the topology again.',
    });
  }
  if (migrating.length > 0) {
    doubts.push({
      code: 'open-migration',
      message:
        `${counted(migrating.length, 'slot is', 'slots are')} open for migration, starting at slot ${migrating[0].slot}, with ` +
        'keys on two nodes. Let that finish or run redis-cli --cluster fix, and save the topology again.',
    });
  }
  for (const { code, message } of partialDumpWarnings(complete ? [] : missingPrimaries(profile, topology))) {
    doubts.push({ code, message: `${message} If it is the whole cluster, say so with --complete.` });
  }
  return doubts;
}

/** What the reader should know, though the result stands. */
export function findCautions(profile: Profile, { primaries }: Topology): Warning[] {
  const cautions = [...profile.warnings, ...repeatWarnings(profile)];
  if (isFiltered(profile.scope)) {
    cautions.push({
      code: 'filtered',
      message:
        'Only keys that pass the filter are counted. The others move with their slots too, and take memory.',
    });
  }
  const failed = primaries.filter((primary) => primary.failed && primary.slots.length > 0);
  if (failed.length > 0) {
    cautions.push({
      code: 'failed-primary',
      message: `No slot can move to or from a failed primary until it is back or replaced: ${listAddresses(failed)}.`,
    });
  }
  return cautions;
}
