import { duration } from '../../../text/words.ts';
import { seconds } from '../../kernel/units.ts';
import { indexNamed } from '../conditions.ts';
import { amount, name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = {
  service: name('service'),
  delaySeconds: amount('duration', { min: 1, max: 30, usual: 5, typical: 2 }),
  seconds: amount('duration', { min: 1, max: 120, usual: 60, typical: 60 }),
};

export const slowWebhook: FaultKind<'slow-webhook', typeof fields> = {
  type: 'slow-webhook',
  fields,
  manual: { does: 'Makes a webhook answer late.', excuses: 'Its refusals, but no lost lease.' },
  describe: ({ service, delaySeconds, seconds }) =>
    `delay the webhook service ${service} by ${duration(delaySeconds)} for ${duration(seconds)}`,
  likelihood: 'unlucky',
  weight: { opens: 2 },
  metBy: ['restart-clients'],
  impose({ webhookServices }, { service, delaySeconds }, setup) {
    const slowed = webhookServices[indexNamed(setup.webhookServices, service)];
    slowed.delay = Math.max(slowed.delay, seconds(delaySeconds));
  },
  outage: ({ service }) => ({ of: 'webhook', service }),
};
