import { kindOf, type Command } from '../../../model/commands.ts';
import { missingTargets } from '../../../model/faults/targets.ts';
import { SECOND } from '../../../model/kernel/units.ts';
import type { Setup } from '../../../model/setup.ts';
import { formatDuration } from '../../io/quantities.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import type { Fault } from '../../io/validate.ts';
import { LIMITS } from './limits.ts';

/** Commands that name something which the cluster lacks would do nothing, and the scenario would hold. */
export function commandFaults(commands: readonly Command[], setup: Setup): Fault[] {
  const faults: Fault[] = [];
  let waited = 0;
  let nodes = setup.nodes;
  commands.forEach((command, index) => {
    const kind = kindOf(command);
    const values: Record<string, unknown> = command;
    const mistakes = missingTargets(setup, kind.fields, command).map(({ field, known }) => {
      const [shape, value] = [kind.fields[field], String(values[field])];
      const lacked =
        shape.is === 'name'
          ? `${shape.of} ${quote(value)}${suggestion(value, known)}`
          : `server ${value}; its servers are 0 to ${setup.serverCount - 1}`;
      return { field, message: `the cluster has no ${lacked}` };
    });
    for (const { field, message } of mistakes.concat(kind.mistake?.(command, setup) ?? [])) {
      faults.push({ path: ['commands', index, field], message });
    }
    if (command.type === 'wait') waited += command.seconds * SECOND;
    if (command.type === 'add-nodes') nodes *= 1 + command.percent / 100;
  });
  const past = (message: string): number => faults.push({ path: ['commands'], message });
  if (waited > LIMITS.duration)
    past(`the waits add up to more than the limit of ${formatDuration(LIMITS.duration)}`);
  if (nodes > 2 * LIMITS.nodes) past(`the cluster grows past the limit of ${2 * LIMITS.nodes} nodes`);
  return faults;
}
