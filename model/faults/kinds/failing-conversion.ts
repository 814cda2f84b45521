import { duration } from '../../../text/words.ts';
import { reinitialize } from '../../apiserver/fill.ts';
import { indexNamed } from '../conditions.ts';
import { amount, name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = {
  resource: name('resource'),
  seconds: amount('duration', { min: 10, max: 300, usual: 60, typical: 60 }),
};

export const failingConversion: FaultKind<'failing-conversion', typeof fields> = {
  type: 'failing-conversion',
  fields,
  manual: { does: "Makes a CRD's conversion webhook fail.", excuses: 'Requests for that resource.' },
  describe: ({ resource, seconds }) => `break the conversion webhook of ${resource} for ${duration(seconds)}`,
  likelihood: 'unlucky',
  weight: { opens: 2 },
  aims: ({ converted }) => [{ resource: converted }],
  impose({ failingConversions }, { resource }, setup) {
    failingConversions.push(indexNamed(setup.resources, resource));
  },
  // The next event cannot be decoded, which ends each cache's watch on etcd.
  start(world, { resource }) {
    for (const each of world.servers)
      reinitialize(world, each, indexNamed(world.setup.resources, resource), 0);
  },
  outage: ({ resource }) => ({ of: 'requests', resource }),
};
