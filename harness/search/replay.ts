import { SECOND } from '../../model/kernel/units.ts';
import { PROPERTIES } from '../../properties/catalog.ts';
import type { Property } from '../../properties/property.ts';
import { commandFaults } from '../cluster/check-commands.ts';
import { resolveCluster } from '../cluster/resolve.ts';
import type { Scenario } from '../cluster/scenario-file.ts';
import type { Result } from '../result.ts';
import { count } from '../story/words.ts';
import { secondsSince } from './ledger.ts';
import { simulate, type Job } from './simulate.ts';
import { resultHeading } from './subject.ts';
import { verdictsOfRun } from './verdicts.ts';

export interface ReplayOptions extends Pick<Job, 'upgradeTo' | 'minDuration' | 'maxEvents'> {
  readonly properties?: readonly Property[];
  /** False leaves out the story and the timeline, for a caller that wants only the verdicts. */
  readonly narrate?: boolean;
}

/** Runs one scenario as it stands. */
export function replay(scenario: Scenario, options: ReplayOptions = {}): Result {
  const { cluster, seed, commands, violates } = scenario;
  const { properties = PROPERTIES, narrate = true, ...limits } = options;
  const startedAt = performance.now();
  const { findings, events, now, ended, narration } = simulate(
    { cluster, seed, commands, narrate, ...limits },
    properties,
  );
  const finished = ended === 'settled';
  const verdicts = verdictsOfRun(properties, findings, { accepted: cluster.accepted, finished });
  const isMended =
    finished && verdicts.some(({ property, status }) => property === violates && status !== 'violated');
  const notes = [
    // On a mended cluster, a command may have lost its target, and that may be the only reason why it holds.
    ...commandFaults(commands, resolveCluster(cluster).setup).map(
      ({ message }) => `A command may do nothing: ${message}.`,
    ),
    ...(finished
      ? []
      : [`The run stopped at the bound of ${count(events, 'event')}, so nothing counts as held.`]),
    ...(isMended
      ? [`The scenario was saved as a violation of ${violates}, which it does not violate here.`]
      : []),
  ];
  return {
    ...resultHeading('replay', cluster, seed, options.upgradeTo),
    complete: finished,
    ...(notes.length > 0 && { notes }),
    verdicts,
    stats: {
      runs: Number(finished),
      unfinishedRuns: Number(!finished),
      events,
      simulatedSeconds: Math.round(now / SECOND),
      wallSeconds: secondsSince(startedAt),
    },
    ...narration,
  };
}
