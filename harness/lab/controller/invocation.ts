/** What the user asked for, and how to ask for a part of it again. */
import path from 'node:path';
import { SECOND, type Micros } from '../../../model/kernel/units.ts';
import { formatDuration } from '../../io/quantities.ts';
import type { Shard } from '../../search/plan.ts';
import { quoteShell } from '../../../text/escape.ts';

export interface ControllerTest {
  readonly command: readonly string[];
  readonly apply?: readonly string[];
  /** With a user, RBAC decides what the controller may do. Without, it may do everything. */
  readonly as?: string;
  readonly asGroup?: readonly string[];
  readonly converged?: string;
  readonly property?: readonly string[];
  readonly fault?: readonly string[];
  readonly skipFault?: readonly string[];
  /** One scenario to play in place of all others, as a failure prints it. */
  readonly steps?: string;
  /** How many scenarios to draw. */
  readonly runs?: number;
  readonly seed?: number;
  readonly shrink?: boolean;
  /** Each is `PROPERTY[:FAULT][=REASON]`. */
  readonly accept?: readonly string[];
  /** Fields that the end state leaves out, such as `status.attempts`. */
  readonly ignoreField?: readonly string[];
  /** How many runs go side by side, each on a server of its own. */
  readonly jobs?: number;
  readonly shard?: Shard;
  readonly startTimeout?: Micros;
  readonly convergeWithin?: Micros;
  readonly outputDir?: string;
}

/** client-go may wait a minute between two attempts. */
export const DEFAULT_TIMEOUTS = { startTimeout: 30 * SECOND, convergeWithin: 75 * SECOND };
export const DEFAULT_RUNS = 6;
export const LIMITS = { jobs: 64, runs: 10_000 };

export type TimedTest = ControllerTest & typeof DEFAULT_TIMEOUTS;

/** What to try again: `--fault` or `--steps` with its value, and the name of a folder for the result. */
export interface Retry {
  readonly option: '--fault' | '--steps';
  readonly value: string;
  readonly folder: string;
}

/** A command line may hold a secret, so a result has these words in its place. */
export function withoutCommands(test: ControllerTest): ControllerTest {
  return { ...test, command: ['YOUR_COMMAND'], converged: test.converged && 'YOUR_CHECK' };
}

/** It has a folder of its own, so that the reports and the profile of the whole test stay. */
export function retryCommand(test: ControllerTest, { option, value, folder }: Retry): string {
  const time = (value?: Micros): string[] => (value === undefined ? [] : [formatDuration(value)]);
  const options: [string, readonly (string | undefined)[] | undefined][] = [
    [option, [value]],
    ['--apply', test.apply],
    ['--as', [test.as]],
    ['--as-group', test.asGroup],
    ['--converged', [test.converged]],
    ['--ignore-field', test.ignoreField],
    ['--jobs', [test.jobs?.toString()]],
    ['--start-timeout', time(test.startTimeout)],
    ['--converge-within', time(test.convergeWithin)],
    ['--output-dir', [path.join(test.outputDir ?? 'stampede-out', 'retries', folder)]],
  ];
  const words = options.flatMap(([flag, values = []]) =>
    values.flatMap((value) =>
      value === undefined ? [] : /^-./.test(value) ? [`${flag}=${value}`] : [flag, value],
    ),
  );
  return ['npx', 'kube-stampede', 'test-controller', ...words, '--', ...test.command]
    .map(quoteShell)
    .join(' ');
}
