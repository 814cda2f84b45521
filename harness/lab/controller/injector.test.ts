import { expect, test } from 'vitest';
import { seconds } from '../../../model/kernel/units.ts';
import { selectProperties } from '../../search/select.ts';
import { faultNamed, selectFaults } from './faults.ts';
import { Injector } from './injector.ts';
import { readAsked } from './proxy/exchange.ts';
import { faultRun, INFORMER, list, PODS } from './testing/traffic.ts';
import { judgeRun, verdictsOf } from './verdicts.ts';

const LEASES = '/apis/coordination.k8s.io/v1/leases';
const WATCH_LIST = `${PODS}?watch=true&sendInitialEvents=true&resourceVersion=5`;

function injecting(name) {
  const injector = new Injector(faultNamed(name), [
    INFORMER,
    { asked: readAsked('GET', `${LEASES}?watch=1`), copies: 1 },
  ]);
  injector.active = true;
  const ask = (url, { method = 'GET', at = 0, since = [], body = '' } = {}) =>
    injector.intercept(readAsked(method, url, '', Buffer.from(body)), seconds(at), () => since);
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

test.each([
  ['PUT', { metadata: { resourceVersion: '7' } }, true],
  ['PATCH', { metadata: { resourceVersion: '7' }, status: {} }, true],
  ['PATCH', [{ op: 'replace', path: '/metadata/resourceVersion', value: '7' }], true],
  ['PUT', { metadata: { name: 'a' } }, false],
  ['PATCH', { status: {} }, false],
  ['PATCH', [null, { op: 'test', path: '/metadata/resourceVersion', value: '7' }], false],
  ['POST', { metadata: { resourceVersion: '7' } }, false],
])('a conflict needs a version: %s %j', (method, body, conflicts) => {
  const injection = injecting('write-409').ask(`${PODS}/a`, { method, body: JSON.stringify(body) });
  expect(injection).toEqual(conflicts ? { status: 409 } : null);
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

/** How long the fault lasts for a client that waits like this, and when that client is refused. */
function course(fault, waitAfter) {
  const { injector, ask } = injecting(fault);
  const refused = [];
  let next = 0;
  for (let second = 0; ; second++) {
    for (; next <= second; next += waitAfter(refused.length - 1)) {
      ask(PODS, { at: next });
      refused.push(next);
    }
    if (injector.hasRunItsCourse(seconds(second), fault === 'list-403'))
      return { lasts: second, refused, next };
  }
}

test.each([
  ['list-403', 'every 1.5 s, until it has broken the budget', () => 1.5, 90],
  ['list-403', 'every 3 s, no longer than any other fault', () => 3, 11],
  ['list-403', 'doubling from 1 s, no longer than any other fault', (attempt) => 2 ** attempt, 11],
  ['list-403', 'every 10 ms, until the cap', () => 0.01, 2],
  ['list-500', 'every 15 s, until it has broken the budget', () => 15, 75],
  ['list-500', 'doubling from 1 s, no longer than any other fault', (attempt) => 2 ** attempt, 11],
  ['list-500', 'never again, until its wait is a long one', () => Infinity, 20],
])('%s goes on for a client that retries %s', (fault, _, waitAfter, lasts) => {
  expect(course(fault, waitAfter).lasts).toBe(lasts);
});

test.each([
  ['terminal-errors-stop', 403, 0.8, 'violated'],
  ['terminal-errors-stop', 403, 1.9, 'violated'],
  ['terminal-errors-stop', 403, 2.1, 'held'],
  ['backoff-on-failure', 500, 2.5, 'violated'],
  ['backoff-on-failure', 500, 19, 'violated'],
])('a fault lasts long enough to judge %s: %i every %f s is %s', (property, status, wait, expected) => {
  const { refused, next } = course(`list-${status}`, () => wait);
  const exchanges = [...refused.map((at) => list(at, { status })), list(next)];
  const run = faultRun(`list-${status}`, exchanges, { healedAt: seconds(next), endedAt: seconds(next + 5) });
  const properties = selectProperties([property]);
  const judged = judgeRun(run, properties, 'operator', { name: 'controller' });
  expect(verdictsOf([judged], properties, { retry: String })[0].status).toBe(expected);
});

test('refused writes go on while their pace could break the budget, and no longer', () => {
  const lasts = (waitAfter) => {
    const { injector, ask } = injecting('write-500');
    for (let [second, next, attempt] = [0, 0, 0]; ; second++) {
      for (; next <= second; next += waitAfter(attempt++)) ask(`${PODS}/a`, { method: 'PUT', at: next });
      if (injector.hasRunItsCourse(seconds(second), false)) return second;
    }
  };
  expect([lasts((attempt) => 0.005 * 2 ** attempt), lasts(() => 0.25)]).toEqual([4, 13]);
});

test('a property chooses the faults that bear on it, and a misspelled fault is refused', () => {
  expect(selectFaults([], ['watches-resume']).map(({ name }) => name)).toEqual([
    'watch-closed',
    'watch-reset',
    'watch-stream-reset',
  ]);
  expect(() => selectFaults(['watch-close'], [])).toThrow(/no fault "watch-close".*watch-closed/);
});
