/** The one body of transitions that both `step` and `run` drive: disturb, heal, settle. */
import { advance } from './advance.ts';
import { reportSizes } from './apiserver/store-upkeep.ts';
import type { Command } from './commands.ts';
import { finalStates, findLaggard, type Healing } from './convergence.ts';
import { inject } from './faults/active.ts';
import { MINUTE, SECOND, seconds, type Micros } from './kernel/units.ts';
import { NONE } from './protocol.ts';
import type { World } from './world.ts';

/** Lets every fault run out, then waits until the clients have caught up, or for too long. */
export interface Settle {
  readonly type: 'settle';
  /** The run lasts at least this long. */
  readonly minDuration?: Micros;
}

/** Called after each simulated second at most. Returning false abandons the action. */
export type Pause = () => boolean;

/** How long a run goes on after the clients have caught up, so that a second wave would show. */
const AFTERMATH = MINUTE;

/** Returns false if it was abandoned. */
export function act(world: World, action: Command | Settle, pause: Pause): boolean {
  if (action.type === 'wait') return wait(world, world.now + seconds(action.seconds), pause);
  if (action.type === 'settle') return heal(world, pause) && settle(world, action.minDuration ?? 0, pause);
  inject(world, action);
  advance(world, world.now);
  return pause();
}

function wait(world: World, until: Micros, pause: Pause): boolean {
  while (world.now < until) {
    advance(world, Math.min(until, world.now + SECOND));
    if (!pause()) return false;
  }
  return true;
}

function heal(world: World, pause: Pause): boolean {
  while (world.faults.length > 0) if (!wait(world, world.now + SECOND, pause)) return false;
  world.observations.push({ kind: 'healed', at: world.now });
  return true;
}

function settle(world: World, minDuration: Micros, pause: Pause): boolean {
  const healing: Healing = { at: world.now, revisions: world.stores.map(({ revision }) => revision) };
  let laggard = NONE;
  const caughtUp = (): boolean => (laggard = findLaggard(world, healing, laggard)) === NONE;
  const waitUntilCaughtUp = (deadline: Micros): boolean => {
    while (!caughtUp() && world.now < deadline) {
      if (!wait(world, Math.min(deadline, world.now + SECOND), pause)) return false;
    }
    return true;
  };
  const deadline = healing.at + world.setup.convergeWithin;
  if (!waitUntilCaughtUp(deadline)) return false;
  if (laggard === NONE) {
    world.observations.push({ kind: 'caught-up', at: world.now });
    if (!wait(world, Math.max(minDuration, world.now + AFTERMATH), pause)) return false;
    // Some informer may be between two watches just now.
    if (!waitUntilCaughtUp(Math.max(deadline, world.now + AFTERMATH))) return false;
  }
  for (const state of finalStates(world, healing)) world.observations.push(state);
  if (!wait(world, minDuration, pause)) return false;
  reportSizes(world);
  return pause();
}
