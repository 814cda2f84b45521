import { count, duration } from '../../../text/words.ts';
import { senders, startStream } from '../../clients/open-loop.ts';
import { SECOND } from '../../kernel/units.ts';
import { amount } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const USUAL_RATE = 500;

const fields = {
  eventsPerSecond: amount('rate', { min: 200, max: 5000, usual: USUAL_RATE, typical: 500 }),
  seconds: amount('duration', { min: 10, max: 120, usual: 30, typical: 15 }),
};

/** A kubelet's default `eventRecordQPS`. Controllers alone can make a usual storm. */
const KUBELET_EVENT_QPS = 50;

export const eventStorm: FaultKind<'event-storm', typeof fields> = {
  type: 'event-storm',
  fields,
  manual: { does: 'Creates events, whatever the answers.' },
  describe: ({ eventsPerSecond, seconds }) =>
    `create ${count(eventsPerSecond, 'event')} a second for ${duration(seconds)}`,
  likelihood: 'unlucky',
  most: (_, { nodes }) => ({
    eventsPerSecond: Math.max(USUAL_RATE, KUBELET_EVENT_QPS * nodes),
  }),
  // One storm costs as much as ten other runs.
  weight: { opens: 1 },
  start(world, { eventsPerSecond: rate, seconds }) {
    startStream(
      world,
      senders(world, 'events', 'events'),
      'create',
      SECOND / rate,
      Math.round(rate * seconds),
    );
  },
  load: () => ({ of: 'events', sender: 'event-recorder' }),
};
