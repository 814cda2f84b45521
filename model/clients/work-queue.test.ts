import { expect, test } from 'vitest';
import { restartClients, steadyRequestRate } from './index.ts';
import { benchOf, gaps, timeOf } from './testing/bench.ts';

const controller = (client: object = {}, reconcile: object = {}, pods: object = {}) =>
  benchOf(
    { informers: [{ resource: 'pods', reconcile: { verb: 'patch', ...reconcile } }], ...client },
    { resources: { pods: { objects: 200, ...pods } } },
  );

test("each changed key is answered once; a controller's own writes and deleted objects are not", () => {
  const app = controller();
  for (const object of [1, 2, 2, 3, 4]) app.write('pods', object);
  app.write('pods', 5, { edit: false });
  app.write('pods', 3, { deletes: true });
  app.run(1);
  expect(app.sent('reconcile').map(({ object }) => object)).toEqual([1, 2, 4]);
});

test('workers send side by side', () => {
  const app = controller({}, { workers: 3 });
  for (const object of [1, 2, 3, 4]) app.write('pods', object);
  app.run(1);
  expect(app.sent('reconcile').map(({ at }) => at)).toEqual([0, 0, 0, 1000]);
});

test('a failing key waits 5 ms, doubling, and stays unreconciled; only changes from before the healing count', () => {
  const app = controller({ qps: -1 });
  app.answer = () => ({ status: 500 });
  app.write('pods', 1);
  app.run(11);
  expect(gaps(app.sent('reconcile')).slice(6)).toEqual([0.3, 0.6, 1.3, 2.6, 5.1]);
  app.write('pods', 2);
  expect([app.states(0)[0].unreconciled, app.states()[0].unreconciled]).toEqual([1, 2]);
  app.answer = () => undefined;
  app.run(11);
  expect(app.states()[0].unreconciled).toBe(0);
});

test('failed keys share a bucket of 10 a second with a burst of 100', () => {
  const app = controller({ qps: -1 });
  app.answer = () => ({ status: 500 });
  for (let object = 0; object < 200; object++) app.write('pods', object);
  app.run(10.05);
  expect(app.sent('reconcile')).toHaveLength(200 + 100 + 100);
});

test.each([
  ['0.22', false],
  ['0.23', true],
])('after a relist, controller-runtime %s puts real changes before the sweep: %s', (version, first) => {
  const app = controller({ profile: { extends: 'controller-runtime', version }, qps: 20, burst: 1 });
  app.end('error', 410);
  for (const object of [1, 2, 3, 4, 5]) app.write('pods', object);
  app.run(2.5);
  expect(app.states(0)[0].unreconciled > 0).toBe(!first);
  app.write('pods', 7);
  app.run(20);
  const writes = app.sent('reconcile');
  expect([writes.length, writes.filter(({ unchanged }) => !unchanged).length]).toEqual([201, 6]);
  expect(timeOf(writes.find(({ object }) => object === 7)!) < 3).toBe(first);
  expect(app.states()[0].unreconciled).toBe(0);
});

test('what was queued at a restart is found again by the first list', () => {
  const app = controller({ qps: -1 }, { verb: 'create' });
  for (const object of [1, 2, 3]) app.write('pods', object);
  restartClients(app.world);
  expect(app.states(0)[0].unreconciled).toBe(3);
  app.run(2);
  const afterRestart = app.sent('reconcile').slice(1);
  expect([afterRestart.length, afterRestart.filter(({ verb }) => verb === 'create').length]).toEqual([
    200, 3,
  ]);
});

test('reconciling adds to the steady rate, up to the rate limit', () => {
  const rate = (qps: number) => steadyRequestRate(controller({ qps }, {}, { writesPerSecond: 30 }).world);
  expect(rate(-1) - rate(10)).toBeCloseTo(20, 0);
});
