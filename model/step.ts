import { Immer } from 'immer';
import type { Command } from './commands.ts';
import { act, type Settle } from './phases.ts';
import type { State } from './state.ts';
import type { World } from './world.ts';

// Freezing the result would also freeze the parts that it shares with the input.
const immer = new Immer({ autoFreeze: false });

/** The state after one command, whose `observations` are that command's. The input is left untouched. */
export function step(state: State, command: Command | Settle): State {
  return immer.produce(state, (draft) => {
    draft.observations = [];
    act(draft as World, command, () => true);
  });
}
