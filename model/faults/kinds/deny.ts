import { duration } from '../../../text/words.ts';
import { amount, name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = {
  client: name('client'),
  resource: name('resource'),
  seconds: amount('duration', { min: 10, max: 300, usual: 60, typical: 60 }),
};

export const deny: FaultKind<'deny', typeof fields> = {
  type: 'deny',
  fields,
  manual: {
    does: 'Answers 403. An open watch goes on.',
    excuses: "That client's requests for that resource.",
  },
  describe: ({ client, resource, seconds }) =>
    `forbid ${resource} to ${client} (403) for ${duration(seconds)}`,
  likelihood: 'routine',
  weight: { opens: 2 },
  aims: ({ reads }) => reads.map(({ client, resource }) => ({ client: [client], resource: [resource] })),
  // A watch is authorized only as it opens.
  needsReturn: true,
  impose({ refusals }, { client, resource }) {
    refusals.push({ client, resource, status: 403 });
  },
  outage: ({ client, resource }) => ({ of: 'requests', client, resource }),
};
