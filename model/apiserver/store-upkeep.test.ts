import { describe, expect, test } from 'vitest';
import { runShort } from '../kernel/processor.ts';
import { GIB, SECOND } from '../kernel/units.ts';
import { restart } from './lifecycle.ts';
import { readLatency, readTask, writeLatency } from './store-link.ts';
import { elect } from './store-upkeep.ts';
import { EVENTS_APART, labOf, START, took, type Lab } from './testing/lab.ts';
import { READ } from './testing/work.ts';

describe('events', () => {
  // A lease takes writes for a twentieth of the time to live, and lasts that much longer.
  const eventLab = (flags = {}) => {
    const lab = labOf({ flags: { 'event-ttl': '20s', ...flags } });
    lab.ask('events', 'create');
    return lab;
  };
  const expiries = (lab: Lab) => {
    lab.until(60);
    return lab.all('commit').flatMap(({ type, at }) => (type === 'deleted' ? at / SECOND : []));
  };

  test('expire a time to live after their lease was last open to writes', () => {
    const lab = eventLab();
    expect(expiries(lab)).toEqual([22]);
    expect(lab.all('commit')[1]).toMatchObject({ resource: 'events', object: 0, edit: true });
  });

  test('live longer after an update', () => {
    const lab = eventLab();
    lab.until(10);
    lab.ask('events', 'update');
    expect(expiries(lab)).toEqual([32]);
  });

  test('do not expire after they were deleted', () => {
    const lab = eventLab();
    lab.ask('events', 'delete');
    expect(expiries(lab)).toHaveLength(1);
  });

  test.each(['dead', 'no-quorum'] as const)('do not expire while etcd is %s', (mode) => {
    const lab = eventLab();
    lab.outage(30, mode);
    expect(expiries(lab)).toEqual([31]);
  });

  test.each([
    ['events', 32],
    ['core', 22],
  ])('after an election in the %s store at 10 s, expire at %d s', (store, moment) => {
    const lab = eventLab(EVENTS_APART);
    lab.until(10);
    lab.inject({ type: 'etcd-leader-change', store });
    expect(expiries(lab)).toEqual([moment]);
  });
});

describe('elections', () => {
  test.each([
    ['a stopped leader must first be missed', 'leader-stopped', {}, 0, SECOND + 4000],
    ['any other has been', 'starved', {}, 0, 4000],
    ['votes go to the disk of the WAL', 'starved', { walDisk: { fsync: '5ms' } }, 0, 10_000],
    ['and wait for a slow one', 'slow-wal', {}, 100, 200_000],
  ] as const)('take two syncs: %s', (_, reason, etcd, fsyncMilliseconds, length) => {
    const lab = labOf({ etcd });
    lab.inject({ type: 'slow-disk', store: 'core', fsyncMilliseconds, seconds: 5 });
    elect(lab.world, 0, reason, SECOND);
    expect(took(lab.ask('pods', 'get'))).toBe(length + 1000);
    expect(lab.all('election')).toEqual([
      { kind: 'election', at: 0, store: 'core', reason, silence: SECOND, electionTimeout: SECOND },
    ]);
  });

  test.each([
    [0, 3.1, [{ reason: 'starved', at: SECOND, silence: 2.1 * SECOND }]],
    [0, 1.9, []],
    [1, 3.1, []],
  ])('store %d with %d s of work ahead of its heartbeats has the elections %j', (store, work, elections) => {
    const lab = labOf();
    runShort(lab.world.stores[store].processor, 0, 6 * work * SECOND, 0);
    lab.until(1);
    expect(lab.all('election')).toMatchObject(elections);
  });

  test('lost heartbeats cost at most one election a second, and none while there is no leader', () => {
    const lab = labOf();
    lab.inject({ type: 'packet-loss', percent: 100, seconds: 10 });
    lab.inject({ type: 'etcd-leader-change', store: 'core' });
    lab.until(3.5);
    expect(lab.all('election').slice(1)).toMatchObject([
      { reason: 'lost-packets', at: 2 * SECOND },
      { reason: 'lost-packets', at: 3 * SECOND },
    ]);
  });

  test('a loss of 10% costs no election, since two followers must both hear nothing', () => {
    const lab = labOf();
    lab.inject({ type: 'packet-loss', percent: 10, seconds: 600 });
    lab.until(600);
    expect(lab.all('election')).toEqual([]);
  });
});

describe('compaction', () => {
  const flags = { 'etcd-compaction-interval': '2s' };

  test.each([
    ['both servers are up', [], 'none', true],
    ['one is down', [0], 'none', true],
    ['both are down', [0, 1], 'none', false],
    ['one is down and the other cut off', [0], 'cut', false],
  ])("the apiserver's compactor, when %s", (_, down, other, compacts) => {
    const lab = labOf({ flags, servers: 2 });
    for (const index of down) {
      restart(lab.world, lab.world.servers[index], {
        graceful: false,
        downFor: 60 * SECOND,
        extraFill: 0,
        upgrade: false,
      });
    }
    if (other === 'cut') lab.inject({ type: 'partition', server: 1, seconds: 60 });
    lab.until(6);
    expect(lab.world.stores[0].compacted > START).toBe(compacts);
  });

  test('history that neither etcd nor a ring can show is forgotten, and the rest is still served', () => {
    const lab = labOf({ flags });
    const logOf = (resource: string) => lab.world.catalog.collections[lab.indexOf(resource)].log;
    lab.ask('pods', 'delete', { object: 1 });
    for (const object of [1, 2]) lab.write('secrets', object);
    lab.until(6);
    const last = lab.write('secrets', 3);
    expect(logOf('secrets').map(({ revision }) => revision)).toEqual([last]);
    expect(lab.objectsSent(lab.watch('secrets', { resourceVersion: last - 1 }))).toEqual([3]);
    expect(lab.ask('pods', 'list', { resourceVersion: START, match: 'Exact' }).items).toBe(100);
  });
});

describe('the load of a store', () => {
  test('an idle one takes its work over a read and a sync over a write; work ahead adds to both', () => {
    const lab = labOf();
    const { world } = lab;
    lab.until(1);
    expect([readLatency(world, 0), writeLatency(world, 0)]).toEqual([READ, 2000]);
    runShort(world.stores[0].processor, world.now, 6 * 500, 0);
    expect([readLatency(world, 0), writeLatency(world, 0)]).toEqual([READ + 500, 2500]);
  });

  test('behind twice as many ranges as cores, a read waits two time slices and a write four', () => {
    const lab = labOf({ etcd: { members: 1, cpu: 1 }, resources: { secrets: { objects: 5000 } } });
    lab.send('secrets', 'list');
    lab.send('secrets', 'list');
    expect([readLatency(lab.world, 0), writeLatency(lab.world, 0)]).toEqual([20_000 + READ, 42_000]);
  });

  test('a range holds its largest batch twice in memory', () => {
    const { world } = labOf();
    expect([readTask(world, 0, 1000, 1).bytes, readTask(world, 0, 1000, 1, 100).bytes]).toEqual([2000, 200]);
  });

  test('a range that misses memory waits for the disk, and the read of a revision does not', () => {
    const etcd = { members: 1, memory: '64Mi', disk: { throughput: '1M' } };
    const { world } = labOf({ etcd, resources: { secrets: { objects: 1024, objectSize: GIB / 1024 } } });
    expect(readTask(world, 0, 1_000_000, 1).notBefore / SECOND).toBeCloseTo(15 / 16, 2);
    expect(readTask(world, 0, 0, 0).notBefore).toBe(0);
  });
});
