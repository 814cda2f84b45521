import { duration } from '../../../text/words.ts';
import { REFILL_DELAY, reinitialize } from '../../apiserver/fill.ts';
import { seconds } from '../../kernel/units.ts';
import { indexNamed } from '../conditions.ts';
import { amount, name, server } from '../fields.ts';
import type { FaultKind } from '../kind.ts';
import { apiservers, serversNamed, slowestFill } from '../targets.ts';

const fields = {
  resource: name('resource'),
  servers: server('all'),
  extraFillSeconds: amount('duration', { min: 0, max: 90, usual: 10, typical: 30 }),
};

export const reinitializeCache: FaultKind<'reinitialize-cache', typeof fields> = {
  type: 'reinitialize-cache',
  fields,
  manual: { does: 'Makes a watch cache close its watches and list again.' },
  describe({ resource, servers, extraFillSeconds: extra }) {
    const slower = extra > 0 ? ` (it takes ${duration(extra)} longer to fill)` : '';
    return `reinitialize the watch cache for ${resource} on ${apiservers(servers)}${slower}`;
  },
  likelihood: 'routine',
  most: ({ resource }, { resources }) => ({
    extraFillSeconds: slowestFill(resources.filter((each) => each.name === resource)),
  }),
  weight: { opens: 4 },
  metBy: ['list-flood', 'delete', 'restart-clients'],
  aims: ({ cachedResources, servers }) => [
    { resource: cachedResources, servers: [...servers.map(() => 'all' as const), ...servers] },
  ],
  start(world, { resource, servers, extraFillSeconds }) {
    for (const each of serversNamed(world, servers)) {
      reinitialize(
        world,
        world.servers[each],
        indexNamed(world.setup.resources, resource),
        seconds(extraFillSeconds),
      );
    }
  },
  lasts: (_, { extraFillSeconds }) => REFILL_DELAY + seconds(extraFillSeconds),
  load: () => ({ of: 'returns' }),
};
