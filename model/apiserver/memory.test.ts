import { expect, test } from 'vitest';
import { KIB, MIB } from '../kernel/units.ts';
import { restart } from './lifecycle.ts';
import { GADGETS, labOf, type Lab } from './testing/lab.ts';

/** Pods, widgets, a node, ten services and a lease, each three times its stored size. */
const AT_REST = 512 * MIB + 3 * (2_000_000 + 8 * KIB + 10 * 2 * KIB + 512);
const memoryOf = ({ server }: Lab) => server.residentBytes + server.requestBytes;

test('a server holds its caches decoded, and 64 KiB for each watch of a cache or of a store', () => {
  const lab = labOf();
  expect(memoryOf(lab)).toBe(AT_REST);
  for (const resource of ['pods', 'pods', 'secrets']) lab.watch(resource);
  lab.ask('pods', 'create');
  lab.until(1);
  expect(memoryOf(lab)).toBe(AT_REST + 3 * 64 * KIB + 30_000);
});

test('a new process holds a cache from when it is filled, and a re-initialization frees nothing', () => {
  const lab = labOf();
  restart(lab.world, lab.server, { graceful: false, downFor: 0, extraFill: 500_000, upgrade: false });
  lab.until(4);
  expect(memoryOf(lab)).toBe(512 * MIB);
  lab.until(4.9);
  expect(memoryOf(lab)).toBe(AT_REST);
  lab.chill('pods', 9);
  lab.until(7);
  expect(memoryOf(lab)).toBe(AT_REST);
});

test.each([
  ['1.32', 'pods', { resourceVersion: 0 }, 1_000_000],
  ['1.33', 'pods', { resourceVersion: 0 }, 0],
  ['1.32', 'secrets', {}, 5_000_000],
  ['1.33', 'secrets', {}, 4_000_000],
  ['1.33', 'secrets', { limit: 50 }, 2_000_000],
  ['1.32', GADGETS, {}, 0],
])(
  'on %s a megabyte of %s with %o takes %d bytes until it is answered',
  (version, resource, options, bytes) => {
    const lab = labOf({ version });
    const request = lab.send(resource, 'list', options);
    let peak = 0;
    for (; lab.seen('response', request).length === 0; lab.wait(500)) peak = Math.max(peak, memoryOf(lab));
    expect([peak - AT_REST, memoryOf(lab) - AT_REST]).toEqual([bytes, 0]);
  },
);

test.each([
  [4_000_000, 200, []],
  [3_999_999, 0, ['out-of-memory']],
])('with %d bytes to spare, a list that needs four million ends as %d', (spare, status, reasons) => {
  const lab = labOf({ apiServers: { memory: AT_REST + spare } });
  expect(lab.ask('secrets', 'list').status).toBe(status);
  expect(lab.all('server').flatMap(({ reason }) => reason || [])).toEqual(reasons);
});

test('watches alone can kill a server, at the next count', () => {
  const lab = labOf({ apiServers: { memory: AT_REST + 1 } });
  lab.watch('pods');
  lab.until(1.5);
  expect(lab.serverLog()).toEqual(['1 unready', '1 down out-of-memory']);
});
