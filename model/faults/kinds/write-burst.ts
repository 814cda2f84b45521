import { count, duration } from '../../../text/words.ts';
import { senders, startStream } from '../../clients/open-loop.ts';
import { SECOND } from '../../kernel/units.ts';
import { amount, name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = {
  resource: name('resource'),
  writes: amount('count', { min: 1, max: 2000, usual: 200, typical: 500 }),
  seconds: amount('duration', { min: 1, max: 10, usual: 10, typical: 5 }),
};

export const writeBurst: FaultKind<'write-burst', typeof fields> = {
  type: 'write-burst',
  fields,
  manual: { does: 'Updates objects at an even pace, but none whose last write is unanswered.' },
  describe: ({ writes, resource, seconds }) =>
    `send ${count(writes, 'write')} to ${resource} over ${duration(seconds)}`,
  likelihood: 'routine',
  weight: { opens: 2, follows: 2 },
  // A lease has one writer, who waits for each answer.
  aims: ({ resources }) => [{ resource: resources.filter((each) => each !== 'leases.coordination.k8s.io') }],
  start(world, { resource, writes, seconds }) {
    startStream(world, senders(world, 'workload', resource), 'update', (seconds * SECOND) / writes, writes);
  },
  load: () => ({ of: 'writes', sender: 'workload' }),
};
