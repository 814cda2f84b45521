import { duration } from '../../../text/words.ts';
import { endWatches } from '../../apiserver/streams.ts';
import { amount, FLAG, name, optional, server } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = {
  server: optional(server()),
  client: optional(name('client')),
  seconds: amount('duration', { min: 1, max: 90, usual: 30, typical: 30 }),
  reset: optional(FLAG),
};

export const partition: FaultKind<'partition', typeof fields> = {
  type: 'partition',
  fields,
  manual: {
    does: 'Cuts `server` off from etcd, or `client` off from the apiservers, which with `reset` forget its watches.',
    excuses: 'Requests to that server, or from that client.',
  },
  describe: ({ server, client, seconds, reset }) =>
    `${client === undefined ? `cut apiserver ${server} off from etcd` : `cut ${client} off from the apiservers`} for ${duration(seconds)}${reset ? ', and reset its watches meanwhile' : ''}`,
  mistake({ server, client, reset }) {
    if ((server === undefined) === (client === undefined))
      return { field: 'server', message: 'a partition names either a server or a client' };
    return reset && client === undefined ? { field: 'reset', message: 'needs a client' } : undefined;
  },
  likelihood: 'unlucky',
  weight: { opens: 2 },
  metBy: ['delete', 'restart-clients', 'compact'],
  // To a client with pings, a reset that it did not hear is like any long partition.
  aims: ({ servers, clients, pingless }) => [
    { server: servers },
    { client: clients },
    { client: pingless, reset: [true] },
  ],
  impose({ cutServers, cutClients }, { server, client }) {
    if (server !== undefined) cutServers[server] = true;
    if (client !== undefined) cutClients.push(client);
  },
  start(world, { client, reset }) {
    if (reset) endWatches(world, 'reset', (caller) => caller.client === client);
  },
  outage: ({ server, client }) =>
    client === undefined ? { of: 'store', server } : { of: 'requests', client },
};
