/** Generated requests for config maps, whose price depends on what is stored, who watches, and their level. */
import fc from 'fast-check';
import { queryText } from '../../lab/servers/query.ts';
import { TENANTS, tenantLevel } from './flow-commands.ts';
import type { FlowRequest } from './real-flow.ts';
import { PRICED, type Load } from './real-work.ts';

const REQUESTS = 16;

export interface Pricing extends Load {
  readonly objects: readonly object[];
  readonly requests: readonly FlowRequest[];
}

const load = fc.record({
  stored: fc.constantFrom(
    { count: 3, bytes: 130_000 },
    { count: 12, bytes: 130_000 },
    { count: 120, bytes: 100 },
    { count: 120, bytes: 12_000 },
    { count: 260, bytes: 2_000 },
  ),
  watchers: fc.constantFrom(0, 7, 25, 130),
});
const level = fc
  .tuple(fc.constantFrom(5, 30, 245), fc.constantFrom(1, 4, 8))
  .map(([shares, handSize]) =>
    tenantLevel('sized', shares, { type: 'Queue', queuing: { queues: 64, handSize } }),
  );

const resourceVersion = fc.constantFrom(undefined, 0, 1);
const selector = fc.constantFrom({}, {}, { labelSelector: 'a=b' }, { fieldSelector: 'metadata.name=x' });
const list = fc.record({
  resourceVersion,
  resourceVersionMatch: fc.constantFrom('', '', '', 'Exact', 'NotOlderThan'),
  limit: fc.constantFrom(0, 0, 2, 50, 500),
});
const watch = fc.record({ resourceVersion, sendInitialEvents: fc.boolean() }).map((options) => ({
  ...options,
  resourceVersionMatch: options.sendInitialEvents ? 'NotOlderThan' : '',
  watch: true,
  timeoutSeconds: 1,
}));
const read = fc.tuple(fc.oneof(list, list, watch), selector).map(([options, selected]) => ({
  method: 'GET',
  url: `${PRICED}?${queryText({ ...options, ...selected })}`,
}));
const single = fc.record({
  method: fc.constantFrom('GET', 'PATCH', 'DELETE'),
  url: fc.constant(`${PRICED}/x`),
});
const request = fc
  .oneof({ weight: 4, arbitrary: read }, single)
  .map((sent) => ({ ...sent, user: 'tenant', groups: TENANTS }));

export function generatePricing(seed: number): Pricing {
  const requests = fc.array(request, { minLength: REQUESTS, maxLength: REQUESTS });
  const [[drawn, objects, sent]] = fc.sample(fc.tuple(load, level, requests), {
    seed,
    numRuns: 1,
    unbiased: true,
  });
  return { ...drawn, objects, requests: sent };
}
