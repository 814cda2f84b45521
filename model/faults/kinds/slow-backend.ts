import { duration } from '../../../text/words.ts';
import { seconds } from '../../kernel/units.ts';
import { indexNamed } from '../conditions.ts';
import { amount, name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = {
  backend: name('backend'),
  delaySeconds: amount('duration', { min: 1, max: 120, usual: 5, typical: 30 }),
  seconds: amount('duration', { min: 1, max: 120, usual: 30, typical: 60 }),
};

export const slowBackend: FaultKind<'slow-backend', typeof fields> = {
  type: 'slow-backend',
  fields,
  manual: {
    does: 'Makes an aggregated server answer late.',
    excuses: 'A time limit, on that server, that the delay would break.',
  },
  describe: ({ backend, delaySeconds, seconds }) =>
    `delay the aggregated server ${backend} by ${duration(delaySeconds)} for ${duration(seconds)}`,
  likelihood: 'unlucky',
  weight: { opens: 2 },
  impose({ stores }, { backend, delaySeconds }, setup) {
    const slowed = stores[indexNamed(setup.stores, backend)];
    slowed.delay = slowed.discoveryDelay = Math.max(slowed.delay, seconds(delaySeconds));
  },
  outage: ({ backend, delaySeconds }) => ({ of: 'store', store: backend, delay: seconds(delaySeconds) }),
};
