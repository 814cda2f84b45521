import { duration } from '../../../text/words.ts';
import { losePods } from '../../apiserver/webhook-services.ts';
import { indexNamed } from '../conditions.ts';
import { amount, choice, name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = {
  service: name('service'),
  mode: choice('refuses', 'hangs'),
  seconds: amount('duration', { min: 1, max: 120, usual: 60, typical: 60 }),
};

export const webhookOutage: FaultKind<'webhook-outage', typeof fields> = {
  type: 'webhook-outage',
  fields,
  manual: {
    does: "Takes away a webhook's pods, whose successors need admitting.",
    excuses: 'Its refusals, but no lost lease.',
  },
  describe: ({ service, mode, seconds }) =>
    `take the webhook service ${service} down for ${duration(seconds)}, so that it ${mode === 'hangs' ? 'hangs' : 'refuses calls'}`,
  likelihood: 'unlucky',
  weight: { opens: 3 },
  impose({ webhookServices }, { service, mode }, setup) {
    webhookServices[indexNamed(setup.webhookServices, service)].down = mode;
  },
  start: (world, { service }) => losePods(world, indexNamed(world.setup.webhookServices, service)),
  outage: ({ service }) => ({ of: 'webhook', service }),
};
