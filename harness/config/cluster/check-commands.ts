import type { Command } from '../../../model/commands.ts';
import { SECOND } from '../../../model/kernel/units.ts';
import type { Setup } from '../../../model/setup.ts';
import { formatDuration } from '../../io/quantities.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import type { Fault } from '../../io/validate.ts';
import { LIMITS } from './limits.ts';

/** Commands that name something which the cluster lacks would do nothing, and the scenario would hold. */
export function commandFaults(commands: readonly Command[], setup: Setup): Fault[] {
  const namesOf = (things: readonly { name: string }[]): string[] => things.map(({ name }) => name);
  const known = {
    resource: namesOf(setup.resources),
    client: namesOf(setup.clients),
    store: namesOf(setup.stores),
    backend: namesOf(setup.stores.filter(({ role }) => role === 'aggregated')),
  };
  const faults: Fault[] = [];
  let waited = 0;
  let nodes = setup.nodes;
  commands.forEach((command, index) => {
    const refuse = (field: string, message: string): void => {
      faults.push({ path: ['commands', index, field], message });
    };
    for (const [field, value] of Object.entries(command)) {
      const names = Object.hasOwn(known, field) ? known[field as keyof typeof known] : undefined;
      if (names && !names.includes(String(value))) {
        refuse(field, `the cluster has no ${field} ${quote(value)}${suggestion(String(value), names)}`);
      }
      if (field.startsWith('server') && typeof value === 'number' && value >= setup.serverCount) {
        refuse(field, `the cluster has no server ${value}; its servers are 0 to ${setup.serverCount - 1}`);
      }
    }
    if (command.type === 'restart-apiserver' && command.upgrade && !setup.upgrade) {
      refuse('upgrade', 'needs upgradeTo, the release that the server comes back as');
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
