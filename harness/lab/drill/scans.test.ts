import { describe, expect, it } from 'vitest';
import { SECOND } from '../../../model/kernel/units.ts';
import { apiRequest, type Caller } from '../../../model/protocol.ts';
import { scansOf, type Range, type Read } from './scans.ts';

const PODS = { prefix: '/registry/pods/', resource: 'pods', store: 'core', collection: 100 };
const range = (fields: Partial<Range> = {}): Range => ({
  ...{ at: 2 * SECOND, key: PODS.prefix, reads: 'many', limit: 0, keys: 100 },
  ...fields,
});
const read = (client: string, { limit = 0, namespace = '', until = 3 * SECOND } = {}): Read => ({
  request: apiRequest(0, SECOND, { client, resource: 'pods' } as Caller, 'list', { limit }),
  namespace,
  until,
});
const readers = (ranges: Range[], reads: Read[]) =>
  scansOf(PODS, ranges, reads).map(({ request }) => request?.caller.client ?? null);

describe("the tap's ranges", () => {
  it('are shared among the lists that were under way', () => {
    const reads = [read('over', { until: 1.5 * SECOND }), read('a'), read('b')];
    expect(readers([range(), range()], reads)).toEqual(['a', 'b']);
  });

  it('go to the list with their namespace and page size', () => {
    const reads = [read('local', { namespace: 'x' }), read('paged', { limit: 500 }), read('whole')];
    const ranges = [range({ limit: 1000 }), range(), range({ key: `${PODS.prefix}x/` })];
    expect(readers(ranges, reads)).toEqual(['paged', 'whole', 'local']);
  });

  it("count when no list fits, unless they are a cache's fill, and never for one key or another resource", () => {
    const others = [range({ reads: 'one' }), range({ key: '/registry/podtemplates/' })];
    const [unclaimed, ...rest] = readers([range(), range({ reads: 'fill' }), ...others], []);
    expect(unclaimed).toContain('apiserver');
    expect(rest).toEqual([null]);
  });
});
