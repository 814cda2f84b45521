import { duration } from '../../../text/words.ts';
import { rareDelay } from '../../apiserver/network.ts';
import { seconds } from '../../kernel/units.ts';
import { amount } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = {
  percent: amount(100, { min: 1, max: 30, usual: 5, typical: 20 }),
  seconds: amount('duration', { min: 1, max: 60, usual: 30, typical: 20 }),
};

export const packetLoss: FaultKind<'packet-loss', typeof fields> = {
  type: 'packet-loss',
  fields,
  manual: {
    does: 'Loses packets on every connection, which also slows long answers.',
    excuses:
      'An election for lost heartbeats, and a time limit that retransmission breaks for one message in 10,000: 0.6 s at 1%, 3 s at 10%.',
  },
  describe: ({ percent, seconds }) => `lose ${percent}% of packets for ${duration(seconds)}`,
  likelihood: 'unlucky',
  weight: { opens: 2 },
  start(world, { percent, seconds: length }) {
    const loss = { share: percent / 100, until: world.now + seconds(length) };
    world.losses = [...world.losses, loss].sort((one, other) => one.until - other.until);
  },
  outage: ({ percent }) => ({ of: 'store', delay: rareDelay(percent / 100), election: 'lost-packets' }),
};
