import { endWatches } from '../../apiserver/streams.ts';
import { FLAG, name, optional } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = { client: optional(name('client')), reset: FLAG };

export const dropWatches: FaultKind<'drop-watches', typeof fields> = {
  type: 'drop-watches',
  fields,
  manual: { does: "Ends the watches of `client`, or everyone's: cleanly, or with a reset." },
  describe: ({ client, reset }) =>
    `${reset ? 'reset' : 'close'} every watch${client === undefined ? '' : ` of ${client}`}`,
  likelihood: 'routine',
  weight: { opens: 2, follows: 2 },
  aims: ({ clients }) => [{ reset: [false, true] }, { client: clients, reset: [false, true] }],
  start(world, { client, reset }) {
    endWatches(
      world,
      reset ? 'reset' : 'closed',
      (caller) => client === undefined || caller.client === client,
    );
  },
  load: () => ({ of: 'returns' }),
};
