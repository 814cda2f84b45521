/** `kube-stampede/model`: the model, driven with clusters and scenarios as they are stored. */
import type { Command } from '../../model/commands.ts';
import type { Micros } from '../../model/kernel/units.ts';
import type { Observation } from '../../model/observations.ts';
import { run as runModel } from '../../model/run.ts';
import { initialState as stateOfSetup, type State as WholeState } from '../../model/state.ts';
import { step as stepModel } from '../../model/step.ts';
import { commandFaults } from '../config/cluster/check-commands.ts';
import { commandSchema } from '../config/cluster/command-schema.ts';
import type { WrittenCluster } from '../config/cluster/cluster.ts';
import { parseCluster } from '../config/cluster/load.ts';
import { resolveCluster } from '../config/cluster/resolve.ts';
import { parseScenario, type Scenario } from '../config/cluster/scenario-file.ts';
import { InputError } from '../io/input-error.ts';
import { validate } from '../io/validate.ts';
import { DEFAULT_SEED } from '../search/defaults.ts';
import { jobFor } from '../search/subject.ts';

export type { Command, Observation };

/** Plain data. Its other fields are the model's own, and change between versions. */
export interface State {
  readonly now: Micros;
  /** What the last step yielded. */
  readonly observations: readonly Observation[];
}

export interface Run {
  /** Empty when `observe` took them. */
  readonly observations: readonly Observation[];
  readonly now: Micros;
  /** False when the run stopped at the bound on events. */
  readonly finished: boolean;
}

/** A steady cluster at time 0. */
export function initialState(cluster: WrittenCluster, seed: number = DEFAULT_SEED): State {
  return stateOfSetup(resolveCluster(parseCluster(cluster)).setup, seed);
}

/** The state after one command; `state` is left as it is. `settle` lets every fault and its effects run out. */
export function step(state: State, command: Command | { type: 'settle' }): State {
  const whole = state as WholeState;
  if (command.type === 'settle') return stepModel(whole, command);
  const { value, faults = [] } = validate(commandSchema, command);
  if (value) faults.push(...commandFaults([value], whole.setup));
  if (value && faults.length === 0) return stepModel(whole, value);
  throw new InputError(
    faults.map(({ path, message }) => ({ message: `${String(path.at(-1) ?? 'command')}: ${message}` })),
  );
}

/** A whole scenario, far faster than by steps. With `observe`, memory does not grow with its length. */
export function run(
  scenario: Pick<Scenario, 'seed' | 'commands'> & { readonly cluster: WrittenCluster },
  { observe }: { observe?: (observation: Observation) => void } = {},
): Run {
  const { cluster, seed, commands, upgradeTo, minDuration } = jobFor(parseScenario(scenario));
  const observations: Observation[] = [];
  const take = observe ?? ((observation: Observation): number => observations.push(observation));
  const { now, ended } = runModel(
    { setup: resolveCluster(cluster, { upgradeTo }).setup, seed, commands },
    { observe: (batch) => batch.forEach((observation) => take(observation)), minDuration },
  );
  return { observations, now, finished: ended === 'settled' };
}
