import { senders, startStream } from '../../clients/open-loop.ts';
import { MILLISECOND } from '../../kernel/units.ts';
import { amount, name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = {
  resource: name('resource'),
  objects: amount('count', { min: 1, max: 50, usual: 50, typical: 10 }),
};

export const deleteObjects: FaultKind<'delete', typeof fields> = {
  type: 'delete',
  fields,
  manual: { does: 'Deletes objects, a hundred a second.' },
  describe: ({ objects, resource }) => `delete ${objects} of the ${resource}`,
  likelihood: 'routine',
  weight: { opens: 2, follows: 2 },
  start(world, { resource, objects }) {
    startStream(world, senders(world, 'workload', resource), 'delete', 10 * MILLISECOND, objects);
  },
  load: () => ({ of: 'writes', sender: 'workload' }),
};
