import { describe, expect, test } from 'vitest';
import type { Command } from '../commands.ts';
import { isCaughtUp } from '../convergence.ts';
import { inSeconds, observe, restartOf, wait } from '../testing/clusters.ts';

const PYTHON = 'kubernetes-client-python';

/** How and when the client's first watch ends, if `then` comes 5 s into a partition. */
function outcomeOf(profile: unknown, seconds: number, ...then: Command[]) {
  const clients = [{ name: 'script', profile, informers: [{ resource: 'services' }] }];
  const { seen } = observe({ kubernetesVersion: '1.34', nodes: 1, clients }, [
    { type: 'partition', client: 'script', seconds },
    wait(5),
    ...then,
  ]);
  const end = seen('watch-end').find(({ request }) => request.caller.client === 'script');
  return {
    end: end && `${end.how} at ${Math.round(inSeconds(end))}`,
    converged: seen('final-state').every(isCaughtUp),
  };
}

describe('a watch that ends while its client is cut off', () => {
  const close: Command = { type: 'drop-watches', client: 'script', reset: false };

  test.each([
    ['client-go', 60, restartOf(), 'reset at 45'],
    ['client-go', 20, restartOf(), 'reset at 20'],
    ['client-go', 60, close, 'reset at 45'],
    ['client-go', 20, close, 'closed at 20'],
    [PYTHON, 60, close, 'closed at 60'],
  ])('of %s for %d s, by %j, is heard of as %s', (profile, seconds, command, end) => {
    expect(outcomeOf(profile, seconds, command)).toEqual({ end, converged: true });
  });

  test('with a reset is never heard of without pings, although nothing changes', () => {
    expect(outcomeOf(PYTHON, 60, restartOf())).toEqual({ end: undefined, converged: false });
  });

  test('is left by a client with a read timeout', () => {
    const profile = { extends: PYTHON, informer: { silenceTimeout: '100s' } };
    expect(outcomeOf(profile, 60, restartOf())).toEqual({
      end: expect.stringMatching(/^hung-up/),
      converged: true,
    });
  });
});

test('a watch of a client without pings outlasts a long partition', () => {
  expect(outcomeOf(PYTHON, 90)).toEqual({ end: undefined, converged: true });
});

describe('after a rolling restart', () => {
  function connectionsWith(flags: object, profile = 'client-go') {
    const polls = [{ resource: 'services', interval: '1s', resourceVersion: '0' }];
    const { seen } = observe(
      {
        kubernetesVersion: '1.34',
        nodes: 1,
        apiServers: { flags },
        clients: [{ name: 'poller', replicas: 60, profile, polls }],
      },
      [restartOf({ servers: 'rolling' }), wait(120)],
    );
    return seen('sample')
      .at(-1)!
      .servers.map(({ connections }) => connections);
  }

  test('the last server has hardly a connection, unless GOAWAY spreads those of HTTP/2', () => {
    expect(connectionsWith({})[2]).toBeLessThan(4);
    expect(connectionsWith({ 'goaway-chance': 0.02 })[2]).toBeGreaterThan(12);
    expect(connectionsWith({ 'goaway-chance': 0.02 }, PYTHON)[2]).toBeLessThan(4);
  });
});

test.each([
  ['1.35', true, false],
  ['1.35', false, true],
  ['1.34', true, true],
])(
  'on %s, with an aggregated server that stalls streaming lists %s, an informer syncs %s',
  (version, stalls, syncs) => {
    const { seen } = observe(
      {
        kubernetesVersion: version,
        nodes: 1,
        resources: {
          'flows.example.com': { servedBy: 'aggregated', stallsStreamingLists: stalls, writesPerSecond: 0.1 },
        },
        clients: [{ name: 'viewer', informers: [{ resource: 'flows.example.com' }] }],
      },
      [{ type: 'restart-clients', client: 'viewer' }],
    );
    expect(seen('final-state').every(isCaughtUp)).toBe(syncs);
  },
);
