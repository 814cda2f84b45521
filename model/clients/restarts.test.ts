import { expect, test } from 'vitest';
import { restartClients } from './index.ts';
import { benchOf, timeOf } from './testing/bench.ts';

const story = (app: ReturnType<typeof benchOf>) =>
  app
    .seen('process')
    .map((seen) => `${seen.state} ${timeOf(seen)}`)
    .join(', ');
const fragile = (process: object = {}) =>
  benchOf({ profile: { process, informer: { reactions: [{ action: 'exit' }] } } });

test.each([
  [599, 'exited 600, started 610'],
  [600, 'exited 601, started 602'],
])('a second exit after running for %i s: %s', (uptime, expected) => {
  const app = fragile();
  for (const length of [1 + uptime, 25]) {
    app.end('error', 500);
    app.run(length);
  }
  expect(story(app)).toBe(`exited 0, started 1, ${expected}`);
});

test('a restart by command forgets earlier exits', () => {
  const app = fragile();
  app.end('error', 500);
  app.run(11);
  restartClients(app.world);
  app.run(1);
  app.end('error', 500);
  app.run(25);
  expect(story(app)).toBe('exited 0, started 1, stopped 11, started 11, exited 12, started 13');
});

test('two informers that fail together end the process once', () => {
  const app = benchOf({
    profile: 'kubernetes-client-python',
    informers: [{ resource: 'pods' }, { resource: 'nodes' }],
  });
  app.end('error', 500);
  app.run(30);
  expect(story(app)).toBe('exited 0, started 1');
});

test('one informer that has not synced is enough for an exit with 1, counted from the latest start', () => {
  const app = benchOf({
    profile: { process: { cacheSyncTimeout: '5s' } },
    informers: [{ resource: 'pods' }, { resource: 'nodes' }],
  });
  app.answer = ({ caller }) => caller.resource === 'nodes' && { status: 403 };
  for (const length of [3, 5.5]) {
    restartClients(app.world);
    app.run(length);
  }
  expect(
    app
      .seen('process')
      .filter(({ state }) => state === 'exited')
      .map((seen) => [timeOf(seen), seen.exitCode]),
  ).toEqual([[8, 1]]);
  expect(app.watches.size).toBe(0);
});
