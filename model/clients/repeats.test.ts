import { expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { receive, restartClients } from './index.ts';
import { reply } from '../protocol.ts';
import { benchOf, inTurn, timeOf } from './testing/bench.ts';

/** A client whose informer gives up as soon as the request layer does. */
function once(requests: object, client: object = {}) {
  const app = benchOf({
    profile: {
      requests: { repeats: 2, ...requests },
      informer: { reactions: [{ action: 'exit' }] },
      process: { restartDelay: '10s' },
    },
    ...client,
  });
  restartClients(app.world);
  return app;
}
const exitOf = (app: ReturnType<typeof once>) =>
  timeOf(app.seen('process').find(({ state }) => state === 'exited')!);
const rising = { repeatReadsOn: [429, 403], delay: { steps: ['1s', '3s'] } };

test.each([
  ['the header is waited for, but not the last one', {}, { status: 429, retryAfter: 2 }, [0, 2, 4], 4],
  ['without a header a 429 is not repeated', {}, { status: 429 }, [0], 0],
  ['a header on another status is ignored', {}, { status: 403, retryAfter: 2 }, [0], 0],
  [
    '`delay` plays no part in a wait for the header',
    { delay: '3s' },
    { status: 503, retryAfter: 1 },
    [0, 1, 2],
    2,
  ],
  ['the longer of delay and header applies', rising, { status: 429, retryAfter: 2 }, [0, 2, 5], 5],
  ['only the delay where the header is not read', rising, { status: 403, retryAfter: 2 }, [0, 1, 4], 4],
  ['the timeout ends the wait for a repeat', { timeout: '3s' }, { status: 429, retryAfter: 2 }, [0, 2], 3],
  [
    'a repeat with under a millisecond left is not sent',
    { timeout: '2001.5ms' },
    { status: 429, retryAfter: 2 },
    [0],
    2,
  ],
  ['one with a millisecond is', { timeout: '2002ms' }, { status: 429, retryAfter: 2 }, [0, 2], 2],
  [
    'the rate limit and the header overlap',
    { qps: 0.5, burst: 1 },
    { status: 429, retryAfter: 1 },
    [0, 2, 4],
    4,
  ],
])('%s', (_, requests, answer, sent, heard) => {
  const app = once(requests);
  app.answer = () => answer;
  app.run(9);
  expect([app.requests.map(timeOf), exitOf(app)]).toEqual([sent, heard]);
  expect(new Set(app.requests.map(({ id }) => id)).size).toBe(sent.length);
});

test('each request has its own repeats, and the timeout of a watch does not bound them', () => {
  const app = benchOf({
    profile: { requests: { repeats: 1 }, informer: { watchTimeout: { min: '2s', max: '2s' } } },
  });
  const busy = { status: 429, retryAfter: 3 };
  app.answer = inTurn(busy, undefined, busy);
  restartClients(app.world);
  app.run(9);
  expect(app.requests.map((sent) => `${timeOf(sent)} ${sent.verb} ${sent.timeout / SECOND}`)).toEqual([
    '0 list 0',
    '3 list 0',
    '3 watch 2',
    '6 watch 2',
  ]);
});

test('a request that waits for a token past its timeout is never sent', () => {
  const app = once(
    { timeout: '3s' },
    { qps: 0.1, burst: 1, informers: [{ resource: 'pods' }, { resource: 'nodes' }] },
  );
  app.run(9);
  expect([app.requests.map(({ caller }) => caller.resource), exitOf(app)]).toEqual([['pods', 'pods'], 3]);
});

test('a restart hangs up on what is out but not on what waits, and the new process has a full bucket', () => {
  const app = once({}, { qps: 0.1, burst: 1, informers: [{ resource: 'pods' }, { resource: 'nodes' }] });
  app.latency = () => 60;
  app.run(1);
  app.hungUp.clear();
  restartClients(app.world);
  app.run(15);
  expect([...app.hungUp]).toEqual([app.requests[0]]);
  expect(app.requests.map(timeOf)).toEqual([0, 1, 11]);
});

test('a request that waits for its repeat is dropped without a hang-up', () => {
  const app = once({});
  app.answer = inTurn({ status: 429, retryAfter: 5 });
  app.run(1);
  app.hungUp.clear();
  restartClients(app.world);
  app.run(9);
  expect([app.hungUp.size, app.requests.map(timeOf)]).toEqual([0, [0, 1, 1]]);
});

test('a late answer to an earlier request is ignored', () => {
  const app = once({});
  app.run(1);
  receive(app.world, reply(app.world.now, app.requests[0], 0, { status: 500 }));
  app.run(1);
  expect(app.states()[0]).toMatchObject({ running: true, watch: app.requests[1] });
});
