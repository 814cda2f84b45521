import { expect, test } from 'vitest';
import { seconds } from '../../../model/kernel/units.ts';
import { selectFaults } from './faults.ts';
import { Injector } from './injector.ts';
import { readAsked } from './proxy/exchange.ts';
import { faultNamed, INFORMER, list, PODS } from './testing/traffic.ts';

const LEASES = '/apis/coordination.k8s.io/v1/leases';
const WATCH_LIST = `${PODS}?watch=true&sendInitialEvents=true&resourceVersion=5`;

function injecting(name) {
  const injector = new Injector(faultNamed(name), [
    INFORMER,
    { asked: readAsked('GET', `${LEASES}?watch=1`), copies: 1 },
  ]);
  injector.active = true;
  const ask = (url, { method = 'GET', at = 0, since = [] } = {}) =>
    injector.intercept(readAsked(method, url), seconds(at), () => since);
  return { injector, ask };
}

test('a fault on watches hits `watch=True`, and neither lists, watch-lists nor leases', () => {
  const { ask } = injecting('watch-403');
  expect(ask(`${PODS}?watch=True`)).toMatchObject({ status: 403 });
  expect([PODS, WATCH_LIST, `${LEASES}?watch=1`].map((url) => ask(url))).toEqual([null, null, null]);
});

test('a fault on writes spares leases and events', () => {
  const { ask } = injecting('write-429');
  const hit = [
    PODS,
    LEASES,
    '/api/v1/events',
    '/apis/events.k8s.io/v1/events',
    '/apis/example.com/v1/eventsources',
  ].map((url) => ask(url, { method: 'POST' }) !== null);
  expect(hit).toEqual([true, false, false, false, true]);
});

test('no request without a version gets 410', () => {
  const { injector, ask } = injecting('watch-410-repeated');
  injector.expiredBelow = 100;
  expect([`${PODS}?watch=1`, `${PODS}?watch=1&resourceVersion=0`, WATCH_LIST].map((url) => ask(url))).toEqual(
    [null, null, null],
  );
});

test('a version stays expired after the fault, unless a list has given it again', () => {
  const { injector, ask } = injecting('relist-500');
  injector.expiredBelow = 100;
  injector.active = false;
  const url = `${PODS}?watch=1&resourceVersion=10`;
  expect(ask(url)).toEqual({ errorEvent: 410 });
  expect(ask(url, { since: [list(1, { revision: 50 })] })).toEqual({ errorEvent: 410 });
  expect(ask(url, { since: [list(1, { revision: 10 })] })).toBeNull();
  expect(ask(`${PODS}?watch=1&resourceVersion=100`)).toBeNull();
});

test.each([
  ['every 5 s, until it has broken the budget', () => 5, 100],
  ['every 7 s, no longer than any other fault', () => 7, 11],
  ['doubling from 1 s, until the waits are long enough', (attempt) => 2 ** attempt, 14],
  ['every 10 ms, until the cap', () => 0.01, 1],
])('403 goes on for a client that retries %s', (_, waitAfter, lasts) => {
  const { injector, ask } = injecting('list-403');
  let [second, next, attempt] = [0, 0, 0];
  for (; ; second++) {
    for (; next <= second; next += waitAfter(attempt++)) ask(PODS, { at: next });
    if (injector.hasRunItsCourse(seconds(second), true)) break;
  }
  expect(second).toBe(lasts);
});

test('a property chooses the faults that bear on it, and a misspelled fault is refused', () => {
  expect(selectFaults([], ['watches-resume']).map(({ name }) => name)).toEqual([
    'watch-closed',
    'watch-reset',
    'watch-stream-reset',
  ]);
  expect(() => selectFaults(['watch-close'], [])).toThrow(/no fault "watch-close".*watch-closed/);
});
