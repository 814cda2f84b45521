import { count, duration } from '../../../text/words.ts';
import { senders, startStream } from '../../clients/open-loop.ts';
import { SECOND } from '../../kernel/units.ts';
import { amount, name, optional } from '../fields.ts';
import type { FaultKind } from '../kind.ts';
import { neighborOf } from '../targets.ts';

const fields = {
  client: optional(name('client')),
  beside: optional(name('client')),
  listsPerSecond: amount('rate', { min: 10, max: 1000, usual: 30, typical: 500 }),
  seconds: amount('duration', { min: 1, max: 120, usual: 30, typical: 20 }),
};

export const listFlood: FaultKind<'list-flood', typeof fields> = {
  type: 'list-flood',
  fields,
  manual: {
    does: "Sends lists, whatever the answers: the polls of `client`, or else an outsider's unpaged lists of pods. With `beside`, the outsider has that client's groups and a name like its user's, and so lands in its priority level.",
  },
  describe({ client, beside, listsPerSecond, seconds }) {
    const lists = count(listsPerSecond, client === undefined ? 'unpaged pod list' : 'list');
    const sender =
      client ?? (beside === undefined ? 'an outsider' : `an outsider in the priority level of ${beside}`);
    return `send ${lists} a second from ${sender} for ${duration(seconds)}`;
  },
  mistake: ({ client, beside }) =>
    client !== undefined && beside !== undefined
      ? { field: 'beside', message: 'a flood names either a client or whom it is beside' }
      : undefined,
  likelihood: 'unlucky',
  weight: { opens: 7, follows: 1 },
  aims: ({ flooders, bystanders }) => [
    flooders.length > 0 ? { client: flooders } : {},
    { beside: bystanders },
  ],
  start(world, { client, beside, listsPerSecond: rate, seconds }) {
    const bystander = world.setup.clients.find((each) => each.name === beside);
    const loops =
      client === undefined
        ? senders(world, 'outsider', 'pods', bystander && neighborOf(bystander))
        : world.fleet.loops.filter(({ role, caller }) => role === 'poll' && caller.client === client);
    startStream(world, loops, 'list', SECOND / rate, Math.round(rate * seconds));
  },
  load: ({ client = 'outsider' }) => ({ of: 'lists', sender: client }),
};
