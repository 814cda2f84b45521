import { expect, test } from 'vitest';
import { HOUR, SECOND } from '../kernel/units.ts';
import { inSeconds } from '../testing/clusters.ts';
import { restart } from './lifecycle.ts';
import { labOf, START, type Lab } from './testing/lab.ts';

const GRACE = 'shutdown-watch-termination-grace-period';
const RETRY_AFTER = { 'shutdown-send-retry-after': true };
const PATIENT = { terminationGracePeriod: '5m' };

const terminate = (lab: Lab) => {
  restart(lab.world, lab.server, { graceful: true, downFor: HOUR, extraFill: 0, upgrade: false });
  lab.wait(0);
};
/** With that many watches open, it is told to stop at 1 s. */
const stopping = (options: Parameters<typeof labOf>[0], watches = 1) => {
  const lab = labOf(options);
  for (let opened = 0; opened < watches; opened++) lab.send('pods', 'watch', { resourceVersion: START });
  lab.until(1);
  terminate(lab);
  return lab;
};
const ends = (lab: Lab) => lab.all('watch-end').map((end) => `${inSeconds(end)} ${end.how}`);

test.each([
  ["the supervisor's kill", {}, '31 reset'],
  ['the request timeout', { apiServers: PATIENT }, '61 closed'],
  ['2 s after Retry-After', { flags: RETRY_AFTER }, '3 closed'],
])('an open watch, and the process, last until %s', (_, options, end) => {
  const lab = stopping(options);
  lab.until(70);
  expect(ends(lab)).toEqual([end]);
  expect(lab.serverLog().at(-1)).toBe(`${parseInt(end)} down restarted`);
});

test('a server that no longer listens turns unready, and still sends events', () => {
  const lab = stopping({});
  expect(lab.answer(lab.sendFrom({})).cause).toBe('refused');
  lab.until(20);
  lab.write('pods', 1);
  expect([lab.serverLog(), lab.all('watch-event').length]).toEqual([['4 unready'], 1]);
});

test('with no watch open it exits once its requests are answered', () => {
  const lab = labOf();
  const slow = lab.send('pods', 'get', { resourceVersion: START + 9 });
  terminate(lab);
  expect(lab.answer(slow).status).toBe(504);
  lab.until(9);
  expect(lab.serverLog()).toEqual(['3 unready', '4 down restarted']);
});

test('it serves through its delay, which counts toward the kill', () => {
  const lab = stopping({ flags: { 'shutdown-delay-duration': '5s' } });
  lab.until(5.9);
  expect(lab.ask('pods', 'get').status).toBe(200);
  lab.until(6);
  expect(lab.ask('pods', 'get').cause).toBe('refused');
  lab.until(40);
  expect(ends(lab)).toEqual(['31 reset']);
});

test.each([
  ['8s', '2.995 closed'],
  ['1s', '1.9975 closed'],
])('a grace period of %s ends 400 watches evenly, at no fewer than 200 a second', (grace, last) => {
  const lab = stopping({ flags: { [GRACE]: grace } }, 400);
  lab.until(9);
  expect([ends(lab)[0], ends(lab).at(-1)]).toEqual(['1 closed', last]);
});

test('a watch that opens during the grace period is ended at once', () => {
  const lab = labOf({ flags: { [GRACE]: '8s' } });
  const watch = lab.send('pods', 'watch', { resourceVersion: START });
  terminate(lab);
  lab.until(0.5);
  expect(lab.seen('watch-end', watch)).toMatchObject([{ how: 'closed' }]);
});

test('with Retry-After it answers 429 while it drains, and the client moves to another server', () => {
  const lab = stopping({ servers: 2, flags: { ...RETRY_AFTER, [GRACE]: '8s' } }, 400);
  lab.world.balanced = 1;
  expect(lab.answer(lab.sendFrom({}))).toMatchObject({ server: 0, status: 429, retryAfter: 5 });
  expect(lab.answer(lab.sendFrom({}))).toMatchObject({ server: 1, status: 200 });
  lab.until(9);
  expect(lab.serverLog()).toEqual(['4 unready', '4 down restarted']);
});

test("the end of an old watch leaves the client's new connection, and the other servers' watches", () => {
  const lab = labOf({ servers: 2 });
  const [own] = [0, 1].map((process) => lab.answer(lab.sendFrom({ process }, 'watch')).request);
  terminate(lab);
  lab.answer(lab.sendFrom({ process: 0 }));
  lab.until(40);
  expect(lab.all('watch-end')).toMatchObject([{ request: own }]);
  expect(lab.world.connections).toEqual([1, 1]);
});

test('a second stop kills the server', () => {
  const lab = stopping({});
  lab.wait(SECOND);
  terminate(lab);
  expect(lab.serverLog()).toEqual(['2 unready', '2 down restarted']);
});
