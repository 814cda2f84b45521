import { restartClients as restartProcesses } from '../../clients/lifecycle.ts';
import { name, optional } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = { client: optional(name('client')) };

export const restartClients: FaultKind<'restart-clients', typeof fields> = {
  type: 'restart-clients',
  fields,
  manual: { does: 'Restarts every replica of `client`, or of every client, at once.' },
  describe: ({ client }) =>
    client === undefined ? 'restart every client, kubelets included' : `restart every replica of ${client}`,
  likelihood: 'routine',
  isUnusual: ({ client }) => client === undefined,
  weight: { opens: 2, follows: 6 },
  aims: ({ clients }) => [{}, { client: clients }],
  start: (world, { client }) => restartProcesses(world, client),
  load: () => ({ of: 'returns' }),
};
