import { duration } from '../../../text/words.ts';
import { amount, name, optional, server } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = {
  server: optional(server()),
  client: optional(name('client')),
  seconds: amount('duration', { min: 1, max: 90, usual: 30, typical: 30 }),
};

export const partition: FaultKind<'partition', typeof fields> = {
  type: 'partition',
  fields,
  manual: {
    does: 'Cuts `server` off from etcd, or `client` off from the apiservers.',
    excuses: 'Requests to that server, or from that client.',
  },
  describe: ({ server, client, seconds }) =>
    `${client === undefined ? `cut apiserver ${server} off from etcd` : `cut ${client} off from the apiservers`} for ${duration(seconds)}`,
  mistake: ({ server, client }) =>
    (server === undefined) === (client === undefined)
      ? { field: 'server', message: 'a partition names either a server or a client' }
      : undefined,
  likelihood: 'unlucky',
  weight: { opens: 2 },
  metBy: ['delete', 'restart-clients', 'compact'],
  aims: ({ servers, clients }) => [{ server: servers }, { client: clients }],
  impose({ cutServers, cutClients }, { server, client }) {
    if (server !== undefined) cutServers[server] = true;
    if (client !== undefined) cutClients.push(client);
  },
  outage: ({ server, client }) =>
    client === undefined ? { of: 'store', server } : { of: 'requests', client },
};
