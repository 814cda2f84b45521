// Matching, timeouts, order and seats are held against a real server by recordings/admission-episodes.jsonl.
import { describe, expect, test } from 'vitest';
import type { Command } from '../commands.ts';
import { inSeconds, observe, wait } from '../testing/clusters.ts';
import { labOf } from './testing/lab.ts';
import { guard, rule, SERVICE, sparing } from './testing/webhooks.ts';

const outage = (service = SERVICE, seconds = 10): Command => ({
  type: 'webhook-outage',
  service,
  mode: 'refuses',
  seconds,
});

function clusterWith(manifests: object[], client: object = {}) {
  return {
    kubernetesVersion: '1.34',
    resources: { pods: { writesPerSecond: 2 }, secrets: {} },
    manifests,
    clients: [{ name: 'policy', serves: SERVICE, informers: [{ resource: 'secrets' }], ...client }],
  };
}

/** The second of the last write that a webhook failed, and whether any client was left behind. */
function outcomeOf(cluster: object, commands: Command[]) {
  const { seen, answers } = observe(cluster, commands);
  const failed = answers('workload').filter(({ cause }) => cause === 'webhook');
  return {
    until: failed.map(inSeconds).at(-1) ?? 0,
    stuck: seen('final-state').some(({ running }) => !running),
  };
}

describe('a webhook that a client serves', () => {
  const coldStart: Command[] = [
    { type: 'reinitialize-cache', resource: 'secrets', servers: 'all', extraFillSeconds: 20 },
    { type: 'restart-clients', client: 'policy' },
  ];
  const selected = { informers: [{ resource: 'secrets', labelSelector: 'policy' }] };

  test('has no endpoint until a replica has synced', () => {
    const { until } = outcomeOf(clusterWith([guard()], selected), coldStart);
    expect(until).toBeGreaterThan(20);
    expect(until).toBeLessThan(60);
  });

  test.each([{ readyOnce: 'running' }, { leaderElection: true }])('answers at once with %j', (fields) => {
    expect(outcomeOf(clusterWith([guard()], { ...selected, ...fields }), coldStart).until).toBe(0);
  });

  test('goes on answering while its informers list again', () => {
    expect(outcomeOf(clusterWith([guard()], selected), coldStart.slice(0, 1)).until).toBe(0);
  });

  test('waits out the old lease if only its leader answers', () => {
    const cluster = clusterWith([guard()], { leaderElection: true, readyOnce: 'leading' });
    expect(outcomeOf(cluster, coldStart.slice(1)).until).toBeCloseTo(17, -1);
  });
});

describe('the pods of a webhook that were lost', () => {
  const optOut = { matchExpressions: [{ key: 'exempt', operator: 'DoesNotExist' }] };

  test.each([
    ['spares their namespace', { namespaceSelector: sparing('policy') }],
    ['has a label to spare them by', { objectSelector: optOut }],
    ['guards no creation', { rules: [rule(['pods'], ['UPDATE'])] }],
  ])('come back if it %s', (_, fields) => {
    const { until, stuck } = outcomeOf(clusterWith([guard(fields)]), [outage()]);
    expect([Math.round(until / 10), stuck]).toEqual([1, false]);
  });

  test('never come back if it guards them', () => {
    const { until, stuck } = outcomeOf(clusterWith([guard()]), [outage()]);
    expect([until > 300, stuck]).toEqual([true, true]);
  });

  test('never come back if two webhooks that are both down guard each other', () => {
    const both = ['policy', 'other'].map((home) => guard({ namespaceSelector: sparing(home) }, home));
    expect(outcomeOf(clusterWith(both), [outage(), wait(20), outage('other/policy')]).stuck).toBe(false);
    expect(outcomeOf(clusterWith(both), [outage(), outage('other/policy')]).stuck).toBe(true);
  });
});

test('a selector takes its share of the objects, and the same ones each time', () => {
  const lab = labOf({
    manifests: [guard({ objectSelector: { matchLabels: { app: 'web' } } })],
    webhooks: { 'policy.example.com': { matches: '30%' } },
  });
  const called = () =>
    Array.from({ length: 100 }, (_, object) => object).filter(
      (object) => lab.seen('webhook-call', lab.ask('pods', 'update', { object }).request).length > 0,
    );
  const first = called();
  expect(first.length).toBeGreaterThan(20);
  expect(first.length).toBeLessThan(40);
  expect(called()).toEqual(first);
});

test('a write that waits for etcd is not admitted twice', () => {
  const lab = labOf({ manifests: [guard()] });
  lab.outage(2);
  const { request, status } = lab.ask('pods', 'update');
  expect([status, lab.seen('webhook-call', request).length]).toEqual([200, 1]);
});
