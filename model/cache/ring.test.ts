import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import type { Change } from '../protocol.ts';
import { smallSetup } from '../testing/clusters.ts';
import { coldCache, markFilled, takeChange, warmingRetryAfter, type Cache } from './cache.ts';
import { emptyRing, hasSnapshotAt, oldestResumable, ringAfter } from './ring.ts';

const { server } = smallSetup();
const WINDOW = 75 * SECOND;

/** The rules of `watch_cache.go` on a plain array, beside everything that etcd ever committed. */
class Naive {
  now = 0;
  revision = 10;
  capacity = 100;
  held: { at: number; revision: number }[] = [];
  snapshots = [10];
  filledAt: number | undefined = 10;
  committed: number[] = [];

  add() {
    if (this.held.length === this.capacity) {
      if (this.now - this.held[0].at < WINDOW) this.capacity *= 2;
      else if (this.now - this.held[this.held.length - this.capacity / 4].at > WINDOW) {
        this.capacity = Math.max(100, this.capacity / 2);
      }
    }
    this.held.push({ at: this.now, revision: this.revision });
    this.snapshots.push(this.revision);
    this.committed.push(this.revision);
    if (this.held.length <= this.capacity) return;
    this.held = this.held.slice(-this.capacity);
    this.snapshots = this.held.map(({ revision }) => revision);
    this.filledAt = undefined;
  }
}

const command = (name: string, run: (naive: Naive, cache: Cache) => void) => ({
  check: () => true,
  run,
  toString: () => name,
});

const changes = (count: number, gap: number) =>
  command(`${count} changes, ${gap} ms apart`, (naive, cache) => {
    for (let made = 0; made < count; made++) {
      naive.now += gap * 1000;
      naive.revision += 2;
      naive.add();
      takeChange(cache, { at: naive.now, revision: naive.revision, alike: [] } as Change);
    }
    expect(cache.ring.capacity).toBe(naive.capacity);
  });

const pause = (length: number) =>
  command(`pause ${length} s`, (naive) => void (naive.now += length * SECOND));

const refill = command('refill', (naive, cache) => {
  naive.filledAt = naive.revision += 3;
  naive.held = [];
  naive.snapshots = [naive.revision];
  markFilled(cache, naive.revision);
});

const watch = (back: number) =>
  command(`watch from ${back} back`, (naive, cache) => {
    const from = naive.revision - back;
    const accepted = from >= (naive.filledAt ?? naive.held[0].revision - 1);
    expect(from >= oldestResumable(cache.ring)).toBe(accepted);
    if (!accepted) return;
    const replayed = ringAfter(cache.ring, from).map(({ revision }) => revision);
    expect(replayed).toEqual(naive.committed.filter((revision) => revision > from));
  });

const exactList = (back: number, compactedBack: number) =>
  command(`exact list ${back} back`, (naive, cache) => {
    const [asked, compacted] = [naive.revision - back, naive.revision - compactedBack];
    const survives = naive.snapshots.some((revision) => revision >= compacted && revision <= asked);
    expect(hasSnapshotAt(cache.ring, asked, compacted)).toBe(survives);
  });

test('the ring agrees with a plain array, and an accepted watch misses nothing', () => {
  const commands = fc.commands<Naive, Cache>(
    [
      fc.tuple(fc.nat(160), fc.constantFrom(1, 300, 900, 4000)).map((drawn) => changes(...drawn)),
      fc.nat(100).map(pause),
      fc.nat(9).map((drawn) => (drawn === 9 ? refill : pause(0))),
      fc.nat(600).map(watch),
      fc.tuple(fc.nat(400), fc.nat(600)).map((drawn) => exactList(...drawn)),
    ],
    { maxCommands: 50, size: 'max' },
  );
  const begin = () => {
    const real = coldCache(0, emptyRing(server), 0);
    markFilled(real, 10);
    return { model: new Naive(), real };
  };
  fc.assert(
    fc.property(commands, (sequence) => fc.modelRun(begin, sequence)),
    { seed: 1, numRuns: 150 },
  );
});

test.each([
  ['1.32', '5m', 75, 102_400],
  ['1.33', '60s', 75, 102_400],
  ['1.33', '135s', 150, 204_800],
  ['1.33', '5m', 315, 819_200],
])(
  'on %s with a request timeout of %s the window is %d s and the ceiling %d',
  (version, timeout, window, ceiling) => {
    const setup = smallSetup({
      kubernetesVersion: version,
      apiServers: { flags: { 'request-timeout': timeout } },
    });
    expect(emptyRing(setup.server, 1e9)).toMatchObject({
      window: window * SECOND,
      ceiling,
      capacity: ceiling,
    });
  },
);

test.each([
  [0, 1],
  [11.5, 1],
  [11.6, 2],
  [18.3, 2],
  [18.4, 3],
  [30, 6],
  [56.7, 30],
  [500, 30],
])('a cache that has been cold for %d s says Retry-After %d', (cold, expected) => {
  const cache = coldCache(0, emptyRing(server), 0);
  expect(warmingRetryAfter(cache, server.behavior.release, cold * SECOND)).toBe(expected);
});
