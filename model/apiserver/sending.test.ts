import { expect, test } from 'vitest';
import { extend } from '../clients/profile.ts';
import { clientGo } from '../clients/profiles/go.ts';
import { timeUsed } from '../kernel/processor.ts';
import { SECOND } from '../kernel/units.ts';
import type { RequestOptions } from '../protocol.ts';
import { releaseOf } from '../versions.ts';
import { labOf, took, type Lab, type LabOptions } from './testing/lab.ts';

const BULK = { objects: 1000, objectSize: 100_000, contents: 'bytes', writesPerSecond: 0 };
const PODS = { objects: 10_000, objectSize: 8192, writesPerSecond: 0 };
const STREAMING_LIST = { sendInitialEvents: true, match: 'NotOlderThan', bookmarks: true } as const;

function readerLab(reader: object, pods: object = BULK, options: LabOptions = {}) {
  return labOf({ clients: [{ name: 'reader', ...reader }], resources: { pods }, ...options });
}
const read = (lab: Lab, verb: 'list' | 'watch', options: RequestOptions = {}) =>
  lab.sendFrom({ client: 'reader', user: 'reader', groups: [] }, verb, { resourceVersion: 0, ...options });
const seats = (lab: Lab) => lab.level('global-default').seatsInUse;
const asking = (requests: object) => ({ profile: extend(clientGo(releaseOf('1.34')), { requests }) });

test('a list goes at the pace of its reader, and keeps its seats and memory until the connection has the rest', () => {
  const lab = readerLab({ bytesPerSecond: 10e6 });
  const request = read(lab, 'list');
  lab.until(9);
  expect(seats(lab) * lab.server.memory.lists).toBeGreaterThan(0);
  lab.until(9.8);
  expect([seats(lab), lab.server.memory.lists, lab.seen('response', request)]).toEqual([0, 0, []]);
  expect(took(lab.answer(request)) / SECOND).toBeCloseTo(10, 0);
});

test.each([
  [1e6, 0, 504, 60],
  [10e6, 9.9 * SECOND, 0, 9.9],
])(
  'at %d bytes a second and a timeout of %d it is cut with %d after %d s',
  (bytesPerSecond, timeout, status, after) => {
    const lab = readerLab({ bytesPerSecond });
    const reply = lab.answer(read(lab, 'list', { timeout }));
    expect([reply.status, took(reply) / SECOND, lab.server.sendingRate]).toEqual([status, after, 0]);
  },
);

test("lists share their server's link, of which a slow reader takes only what it can use", () => {
  const lab = readerLab({ bytesPerSecond: 1e6 }, BULK, { apiServers: { bandwidth: '100M' } });
  read(lab, 'list');
  const fast = [0, 1, 2].map(() => lab.sendFrom({}, 'list', { resourceVersion: 0 }));
  expect(fast.map((request) => Math.round(took(lab.answer(request)) / SECOND))).toEqual([1, 2, 3]);
});

test('JSON takes longer to encode than protobuf, and gzip shortens the wait of a slow reader', () => {
  const time = (requests: object, bytesPerSecond = 0) => {
    const lab = readerLab({ ...asking({ gzip: false, ...requests }), bytesPerSecond }, PODS);
    return took(lab.answer(read(lab, 'list')));
  };
  expect(time({ encoding: 'json' })).toBeGreaterThan(2 * time({}));
  expect(time({ gzip: true }, 5e6)).toBeLessThan(time({}, 5e6) / 5);
});

test('faster cores encode sooner', () => {
  const [usual, fast] = [1, 2].map((coreSpeed) => {
    const lab = readerLab({}, PODS, { coreSpeed });
    return took(lab.answer(read(lab, 'list')));
  });
  expect(usual / fast).toBeCloseTo(2, 1);
});

test('the encoding ends when the client hangs up', () => {
  const lab = readerLab({}, PODS);
  const request = read(lab, 'list');
  lab.until(0.1);
  lab.hangUp(request);
  lab.until(0.9);
  expect(timeUsed(lab.server.processor, lab.world.now) / SECOND).toBeCloseTo(0.1);
});

test('a streaming list keeps its seats until its reader has nearly all of it', () => {
  const lab = readerLab({ watchEventsPerSecond: 200 }, PODS);
  const request = read(lab, 'watch', STREAMING_LIST);
  lab.until(47);
  expect([lab.seen('response', request).length, seats(lab) > 0]).toEqual([1, true]);
  lab.until(49);
  expect([seats(lab), lab.seen('initial-events', request)]).toEqual([0, []]);
  lab.until(51);
  expect(took(lab.seen('initial-events', request)[0]) / SECOND).toBeCloseTo(50, 1);
});

test.each([
  ['a watch', 'arrive after', {}, 5, 10, ['initial-events', 'watch-event']],
  ['a watch', 'end it early', {}, 5, 11, ['watch-end']],
  ['a streaming list', 'end it early', STREAMING_LIST, 0.01, 11, ['watch-end']],
  ['a streaming list', 'end it after', STREAMING_LIST, 5, 11, ['initial-events', 'watch-event', 'watch-end']],
])('changes during the initial events of %s %s', (_, __, options, from, changes, kinds) => {
  const lab = readerLab({ watchEventsPerSecond: 200 }, PODS);
  const request = read(lab, 'watch', options);
  lab.until(from);
  for (let sent = 0; sent < changes; sent++) lab.sendFrom({}, 'update');
  lab.until(55);
  const heard = lab.world.observations.filter((seen) => 'request' in seen && seen.request === request);
  expect([...new Set(heard.map(({ kind }) => kind))]).toEqual(['response', ...kinds]);
  expect(seats(lab)).toBe(0);
});
