import { describe, expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { UNSET } from '../protocol.ts';
import { restartClients } from './index.ts';
import { benchOf, gaps, timeOf, verbs } from './testing/bench.ts';

const withInformer = (informer: object, base = 'no-jitter') =>
  benchOf({ profile: { extends: base, informer } });

function failingLists(profile: unknown, length: number, kubernetesVersion = '1.34') {
  const app = benchOf({ profile }, { kubernetesVersion });
  app.answer = () => ({ status: 500 });
  restartClients(app.world);
  app.run(length);
  return gaps(app.requests.filter(({ verb }) => verb === 'list'));
}

describe('backoff', () => {
  test('up to 1.35 it stays at its cap through a steady failure; from 1.36 it is a sawtooth', () => {
    const rise = [0.8, 1.6, 3.2, 6.4, 12.8, 25.6, 30, 30, 30];
    expect(failingLists('no-jitter', 175, '1.35')).toEqual([...rise, 30]);
    expect(failingLists('no-jitter', 144, '1.36')).toEqual([...rise, 0.8, 1.6]);
  });

  test("client-go's waits are spread between the base and twice the base", () => {
    const settled = failingLists('client-go', 3000).slice(6);
    expect(Math.min(...settled)).toBeGreaterThanOrEqual(30);
    expect(Math.min(...settled)).toBeLessThan(33);
    expect(Math.max(...settled)).toBeGreaterThan(57);
    expect(Math.max(...settled)).toBeLessThanOrEqual(60);
  });

  test.each([
    ['quiet', 60, 1.6],
    ['quiet', 121, 0.8],
    ['success', 5, 0.8],
    ['event', 5, 0.8],
    ['never', 500, 1.6],
  ])('reset on %s, a second failure after %d s waits %d s', (backoffResetOn, pause, wait) => {
    const app = withInformer({ backoffResetOn });
    app.end('stream-reset');
    app.run(pause);
    app.bookmark();
    app.end('stream-reset');
    app.run(5);
    expect(timeOf(app.requests[2]) - pause).toBeCloseTo(wait);
  });

  test('a wait on a tick ends when the timer next fires', () => {
    const app = withInformer({ backoff: { tick: '5s' } });
    app.run(7);
    app.end('stream-reset');
    app.run(5);
    expect(timeOf(app.requests[0])).toBe(10);
  });
});

describe('lists', () => {
  test('a first list that came in pages makes every relist paged', () => {
    const app = benchOf({});
    const next = { revision: 10, offset: 1, view: app.states()[0].view, keys: 20 };
    app.answer = (request) => request.resourceVersion === 0 && { status: 200, next };
    restartClients(app.world);
    app.run(2);
    app.end('error', 410);
    app.run(2);
    const lists = app.requests.filter(({ verb }) => verb === 'list');
    expect(lists.map(({ resourceVersion, limit }) => [resourceVersion, limit])).toEqual([
      [0, 500],
      [UNSET, 500],
      [10, 500],
    ]);
  });

  test('after a refused version: one unpaged consistent list at once, then paged ones until one succeeds', () => {
    const app = benchOf({ profile: 'no-jitter' });
    app.answer = () => ({ status: 410 });
    app.end('error', 410);
    app.run(2.5);
    app.answer = () => undefined;
    app.run(1);
    app.end('error', 410);
    app.run(4);
    const lists = app.requests.filter(({ verb }) => verb === 'list');
    expect(lists.map((list) => [timeOf(list), list.resourceVersion, list.limit])).toEqual([
      [0.8, 10, 0],
      [0.8, UNSET, 0],
      [2.4, UNSET, 500],
      [2.5, UNSET, 500],
      [5.7, UNSET, 500],
    ]);
  });

  test.each([
    ['client-go', 19],
    ['kopf', 20],
  ])('after a gap with one held object deleted, %s holds %d of 19', (profile, held) => {
    const app = benchOf({ profile });
    app.end('error', 410);
    app.write('pods', 3, { deletes: true });
    app.write('pods', 20);
    app.write('pods', 20, { deletes: true });
    app.write('services', 0);
    app.run(3);
    expect(app.states()[0].view.count).toBe(held);
    restartClients(app.world);
    app.run(1);
    expect(app.states()[0].view.count).toBe(19);
  });

  test('a periodic relist replaces the watch, and waits for an informer that is failing', () => {
    const app = withInformer({ relistInterval: '10s', backoff: '1h' });
    app.run(30);
    expect(verbs(app.requests)).toBe('list watch list watch list watch');
    expect(app.watches.size).toBe(1);
    app.end('error', 500);
    app.run(30);
    expect(app.requests).toHaveLength(6);
  });

  test.each([
    ['list-unpaged', 'list', 10],
    ['relist-unset', 'list', UNSET],
    ['rewatch', 'watch', UNSET],
  ])('a stream error answered by %s sends a %s at %d', (action, verb, resourceVersion) => {
    const app = withInformer({ reactions: [{ action }] });
    app.end('error', 500);
    app.run(1);
    expect(app.requests[0]).toMatchObject({ verb, resourceVersion });
  });
});

describe('watches', () => {
  test('a watch that times out is reopened at once from the last bookmark, for 5 to 10 minutes', () => {
    const app = benchOf({});
    app.bookmark();
    app.end('closed');
    expect(app.states()[0]).toMatchObject({ watch: null, renewing: true });
    app.run(0.01);
    expect(app.states()[0]).toMatchObject({
      renewing: false,
      watch: { at: 0, resourceVersion: 11, bookmarks: true },
    });
    expect(app.requests[0].timeout / SECOND).toSatisfy((timeout: number) => timeout >= 300 && timeout <= 600);
  });

  test('a reopening that is refused no longer counts as routine', () => {
    const app = benchOf({});
    app.answer = () => ({ status: 429, retryAfter: 1 });
    app.end('closed');
    app.run(0.5);
    expect(app.states()[0]).toMatchObject({ watch: null, renewing: false });
  });

  test('kopf reopens a watch after 70 s of silence, counted from the last thing that it heard', () => {
    const app = benchOf({ profile: 'kopf' });
    app.run(60);
    app.bookmark();
    app.run(150);
    expect(app.requests.map(timeOf)).toEqual([130, 200]);
    expect(app.watches.size).toBe(1);
  });

  test('loops multiply only while 410s go on, keep their watches, and end with the process', () => {
    const app = withInformer({ extraLoopInterval: '5s', backoff: '1s' });
    app.end('error', 410);
    app.run(20);
    expect(app.watches.size).toBe(1);
    for (const [length, watches] of [
      [13, 3],
      [100, 16],
    ]) {
      app.streamError = 410;
      app.end('error', 410);
      app.run(length);
      app.streamError = 0;
      app.run(20);
      expect([app.watches.size, app.states().length]).toEqual([watches, 1]);
      restartClients(app.world);
      app.run(1);
      expect(app.watches.size).toBe(1);
    }
  });
});

describe('the broken profiles', () => {
  test.each([
    ['hot-loop', 500, 250],
    ['ignores-retry-after', 429, 20],
    ['retries-forbidden', 403, 20],
    ['gives-up-on-429', 429, 1],
    ['client-go', 429, 3],
  ])('%s, refused with %d and Retry-After: 4, asks %d times in 10 s', (profile, status, count) => {
    const app = benchOf({ profile });
    app.answer = () => ({ status, retryAfter: 4 });
    app.end('closed');
    app.run(9.99);
    expect(app.requests).toHaveLength(count);
    expect(app.states()[0]).toMatchObject({ running: true, watch: null });
  });

  test('never-relists keeps sending its expired version', () => {
    const app = benchOf({ profile: 'never-relists' });
    app.streamError = 410;
    app.end('closed');
    app.run(120);
    expect(app.requests.length).toBeGreaterThan(5);
    expect(new Set(app.requests.map(({ verb, resourceVersion }) => `${verb} ${resourceVersion}`))).toEqual(
      new Set(['watch 10']),
    );
  });
});
