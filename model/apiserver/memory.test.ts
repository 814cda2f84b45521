import { expect, test } from 'vitest';
import { extend } from '../clients/profile.ts';
import { clientGo } from '../clients/profiles/go.ts';
import { GIB, MIB, SECOND } from '../kernel/units.ts';
import { timeUsed } from '../kernel/processor.ts';
import { releaseOf } from '../versions.ts';
import { decodedBytes, SERVER_COST } from './costs.ts';
import { residentBytes } from './heap.ts';
import { restart } from './lifecycle.ts';
import { partsOf } from './memory.ts';
import { GADGETS, labOf, WIDGETS, type Lab, type LabOptions } from './testing/lab.ts';

const PODS = { pods: { objects: 4000, objectSize: 9258, writesPerSecond: 0 } };
const sizeOf = (lab: Lab, name: string) =>
  decodedBytes(lab.world.setup.resources.find((one) => one.name === name)!);
const kills = (lab: Lab) => lab.all('server').flatMap(({ reason }) => reason || []);

/** The highest memory through some lists at once. */
function herd(lists: number, options: LabOptions = {}) {
  const lab = labOf({ resources: PODS, ...options });
  const atRest = residentBytes(lab.server.memory.heap);
  for (let sent = 0; sent < lists; sent++) lab.sendFrom({}, 'list', { resourceVersion: 0 });
  let peak = 0;
  for (; lab.world.now < 20 * SECOND; lab.wait(SECOND / 10))
    peak = Math.max(peak, residentBytes(lab.server.memory.heap));
  return { lab, atRest, peak };
}

test('a server keeps its cached objects, and again those that its own informers watch', () => {
  const lab = labOf();
  const before = lab.server.memory.caches;
  for (const resource of ['pods', 'secrets', WIDGETS]) lab.ask(resource, 'create');
  lab.until(1);
  // The ring keeps one more for each change. Secrets have no cache here.
  const added =
    (2 + SERVER_COST.ownCopy) * sizeOf(lab, 'pods') +
    SERVER_COST.ownCopy * sizeOf(lab, 'secrets') +
    2 * sizeOf(lab, WIDGETS);
  expect(lab.server.memory.caches - before).toBeCloseTo(added);
});

test('a watch takes memory, whether a cache or a store serves it', () => {
  const lab = labOf();
  for (const resource of ['pods', 'pods', 'secrets']) lab.watch(resource);
  lab.until(1);
  expect(lab.server.memory.watches).toBeCloseTo(3 * SERVER_COST.watchBytes, -5);
});

test('decoded, a custom resource is the largest and a secret the smallest', () => {
  const lab = labOf();
  expect(sizeOf(lab, WIDGETS)).toBeGreaterThan(2 * sizeOf(lab, 'pods'));
  expect(sizeOf(lab, 'pods')).toBeGreaterThan(1.5 * sizeOf(lab, 'secrets'));
});

test('a new process holds its objects from when they arrive, and a re-initialization holds them twice, and a page', () => {
  const lab = labOf({ resources: PODS });
  const warm = lab.server.memory.caches;
  restart(lab.world, lab.server, { graceful: false, downFor: 0, extraFill: 2 * SECOND, upgrade: false });
  lab.until(4.05);
  expect(lab.server.memory.caches).toBe(0);
  lab.until(9);
  expect(lab.server.memory.caches).toBeCloseTo(warm, -6);
  lab.chill('pods');
  lab.until(10.15);
  expect(lab.server.memory.caches).toBeCloseTo(warm + 4000 * (sizeOf(lab, 'pods') + 2 * 9258), -6);
  lab.until(12);
  expect(lab.server.memory.caches).toBeCloseTo(warm, -6);
});

// A real 1.34.3 with these pods held 690 MiB, and 1,315 MiB after 40 lists at once.
test('lists make a spike, which is higher where they are encoded whole', () => {
  const { lab, atRest, peak } = herd(40);
  expect(atRest / MIB / 690).toBeCloseTo(1, 0);
  expect(peak).toBeGreaterThan(GIB);
  expect(peak).toBeLessThan(1.25 * 1315 * MIB);
  expect(lab.server.memory.lists).toBeCloseTo(0);
  expect(herd(40, { version: '1.32' }).peak).toBeGreaterThan(1.5 * peak);
});

test('a whole list in JSON holds about three times what one in protobuf does', () => {
  const held = (encoding: string) => {
    const profile = extend(clientGo(releaseOf('1.32')), { requests: { encoding } as object });
    const lab = labOf({ version: '1.32', clients: [{ name: 'reader', profile }] });
    lab.sendFrom({ client: 'reader' }, 'list', { resourceVersion: 0 });
    return lab.server.memory.lists;
  };
  expect(held('json') / held('protobuf')).toBeCloseTo(3, 0);
});

test('the parts add up to what is resident', () => {
  const { memory } = herd(40).lab.server;
  const parts = partsOf(memory);
  expect(Object.values(parts).reduce((sum, bytes) => sum + bytes)).toBeCloseTo(residentBytes(memory.heap));
});

test('the spike kills a server that is well under its limit at rest', () => {
  expect(kills(herd(0, { apiServers: { memory: '1Gi' } }).lab)).toEqual([]);
  expect(kills(herd(40, { apiServers: { memory: '1Gi' } }).lab)).toEqual(['out-of-memory']);
});

test('GOMEMLIMIT saves it, for processor time', () => {
  const [usual, limited] = [{}, { GOMEMLIMIT: '700MiB' }].map((env) => herd(30, { apiServers: { env } }));
  expect(limited.peak).toBeLessThan(0.9 * usual.peak);
  const used = ({ lab }: typeof usual) => timeUsed(lab.server.processor, lab.world.now);
  expect(used(limited)).toBeGreaterThan(used(usual));
});

test('a server whose heap would grow past its limit is killed with no load at all', () => {
  const lab = labOf({ resources: PODS, apiServers: { memory: '400Mi' } });
  lab.until(1.5);
  expect(kills(lab)).toEqual(['out-of-memory']);
});

test('a list from etcd holds its items decoded, a page only its own, and a proxied list nothing', () => {
  const held = (resource: string, options = {}) => {
    const lab = labOf();
    const request = lab.send(resource, 'list', options);
    let peak = 0;
    for (; lab.seen('response', request).length === 0; lab.wait(100))
      peak = Math.max(peak, lab.server.memory.lists);
    return peak;
  };
  expect(held('secrets')).toBeGreaterThan(1_000_000 + 100 * sizeOf(labOf(), 'secrets'));
  expect(held('secrets', { limit: 50 })).toBeCloseTo(held('secrets') / 2);
  expect(held(GADGETS)).toBe(0);
});

test.each([
  ['8Gi', []],
  ['1Gi', ['out-of-memory']],
])('etcd with %s meets 40 ranges of 100 MB with the elections %j', (memory, reasons) => {
  const lab = labOf({ etcd: { memory }, resources: { secrets: { objects: 1000, objectSize: 100_000 } } });
  for (let sent = 0; sent < 40; sent++) lab.sendFrom({ resource: 'secrets' }, 'list');
  lab.until(2);
  expect(lab.all('election').map(({ reason }) => reason)).toEqual(reasons);
});
