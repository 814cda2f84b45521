/** What the user asked for, and how to ask for a part of it again. */
import path from 'node:path';
import { SECOND, type Micros } from '../../../model/kernel/units.ts';
import { formatDuration } from '../../io/quantities.ts';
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
  readonly startTimeout?: Micros;
  readonly convergeWithin?: Micros;
}

/** client-go may wait a minute between two attempts. */
export const DEFAULT_TIMEOUTS = { startTimeout: 30 * SECOND, convergeWithin: 75 * SECOND };

const LAUNCHERS =
  /^(node|nodejs|npx|tsx|deno|bun|python[\d.]*|ruby|java|go|cargo|dotnet|(ba|da|z)?sh|env|exec|nice|run)$/;

/** The name in verdicts: the program, or the script that an interpreter is given. */
export function nameOf(command: readonly string[]): string {
  const words = command.flatMap((word, index) => (command[index - 1] === '-c' ? word.split(/\s+/) : word));
  const names = words.filter((word) => !/^-|^\w+=/.test(word)).map((word) => path.basename(word));
  return names.find((name) => /\w/.test(name) && !LAUNCHERS.test(name)) ?? names.at(0) ?? 'controller';
}

export function retryCommand(test: ControllerTest, fault: string): string {
  const time = (value?: Micros): string[] => (value === undefined ? [] : [formatDuration(value)]);
  const options: [string, readonly (string | undefined)[] | undefined][] = [
    ['--fault', [fault]],
    ['--apply', test.apply],
    ['--as', [test.as]],
    ['--as-group', test.asGroup],
    ['--converged', [test.converged]],
    ['--start-timeout', time(test.startTimeout)],
    ['--converge-within', time(test.convergeWithin)],
  ];
  const words = options.flatMap(([flag, values = []]) =>
    values.flatMap((value) =>
      value === undefined ? [] : /^-./.test(value) ? [`${flag}=${value}`] : [flag, value],
    ),
  );
  return ['npx', 'stampede', 'test-controller', ...words, '--', ...test.command].map(quoteShell).join(' ');
}
