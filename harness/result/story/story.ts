/** One run, told as what was done, what followed, and which budget broke. */
import { describeCommand, type Command } from '../../../model/commands.ts';
import { SECOND, seconds, type Micros } from '../../../model/kernel/units.ts';
import type { Observation } from '../../../model/observations.ts';
import type { Setup } from '../../../model/setup.ts';
import type { Violation } from '../../../properties/property.ts';
import { observerOf } from './observer.ts';
import { clientEpisodes } from './story-clients.ts';
import { controlPlaneEpisodes } from './story-control-plane.ts';
import { startChronicle } from './story-episodes.ts';
import type { Story, StoryStep } from './types.ts';
import { count } from '../../../text/words.ts';

export interface Storyteller {
  observe(batch: readonly Observation[]): void;
  /** The state that a command changed. */
  readonly noteChanges: (command: number, changes: string[]) => void;
  finish(violations: readonly (Violation & { property: string })[]): Story;
}

const MOST_CONSEQUENCES = 24;
/** Of one property. The verdict names every offender. */
const MOST_VIOLATIONS = 3;

export function startStory(setup: Setup, commands: readonly Command[]): Storyteller {
  const chronicle = startChronicle();
  const handlers = { ...controlPlaneEpisodes(chronicle, setup.serverCount), ...clientEpisodes(chronicle) };
  const changesByCommand: string[][] = [];
  return {
    observe: observerOf(handlers),
    noteChanges(command, changes) {
      changesByCommand[command] = changes;
    },
    finish(violations) {
      const told = violations.filter(
        ({ property }, index) =>
          violations.slice(0, index).filter((other) => other.property === property).length < MOST_VIOLATIONS,
      );
      const steps = [
        ...commandSteps(commands, changesByCommand),
        ...chronicle.lines(MOST_CONSEQUENCES).map(({ at, text }) => stepAt(at, 'consequence', text)),
        ...told.map(({ at, property, reason }) => stepAt(at, 'violation', `${property}: ${reason}`)),
      ];
      return { cast: castOf(setup), steps: steps.sort((one, other) => one.at - other.at) };
    },
  };
}

function commandSteps(commands: readonly Command[], changesByCommand: readonly string[][]): StoryStep[] {
  let now = 0;
  return commands.map((command, index) => {
    const step = stepAt(now, 'command', describeCommand(command));
    if (command.type === 'wait') now += seconds(command.seconds);
    return changesByCommand[index]?.length > 0 ? { ...step, changes: changesByCommand[index] } : step;
  });
}

function stepAt(at: Micros, role: StoryStep['role'], text: string): StoryStep {
  return { at: Math.round((at / SECOND) * 1000) / 1000, role, text };
}

function castOf({ nodes, serverCount, server, upgrade }: Setup): string {
  const { name, emulates } = server.behavior.release;
  const upgraded = upgrade ? ` to ${upgrade.behavior.release.name}` : '';
  return `${count(nodes, 'node')}, ${count(serverCount, 'apiserver')}, Kubernetes ${name}${emulates ? ` emulating ${emulates}` : ''}${upgraded}`;
}
