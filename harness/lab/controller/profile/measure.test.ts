import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { seconds } from '../../../../model/kernel/units.ts';
import { parseCluster } from '../../../config/cluster/load.ts';
import { resolveCluster } from '../../../config/cluster/resolve.ts';
import { profileSchema } from '../../../config/profiles/schema.ts';
import { readAsked } from '../proxy/exchange.ts';
import { cutAt3, list, faultRun, INFORMER, PODS, sent, watch } from '../testing/traffic.ts';
import { rateLimitIn } from './burst.ts';
import { describeClient } from './client.ts';
import { measureProfile } from './measure.ts';
import { printMeasured } from './print.ts';

/** As it is written to the file and read back. */
const measured = (...runs) => profileSchema.parse(parse(printMeasured(measureProfile(runs, false))));

function refusedLists(name, answer, waits) {
  const times = waits.reduce((earlier, wait) => [...earlier, earlier.at(-1) + 0.001 + wait], [0]);
  const last = times.pop();
  return faultRun(name, [...times.map((at) => list(at, answer)), list(last), watch(last + 0.1)]);
}

test('a fixed wait that ignores Retry-After, and a hot loop on 410', () => {
  const expiring = [3.01, 3.05, 3.09].flatMap((at) => [watch(at, { error: 410 }), list(at + 0.02)]);
  const profile = measured(
    refusedLists('list-429-retry-after', { status: 429, retryAfter: 7 }, [5, 5]),
    refusedLists('list-500', { status: 500 }, [5.08, 5, 5.9]),
    faultRun('watch-410-repeated', [...cutAt3(), ...expiring, watch(3.13)]),
  );
  expect(profile.requests).toMatchObject({ repeats: 0, retryAfterOn: [] });
  expect(profile.informer?.reactions?.slice(0, -1)).toEqual([
    { places: ['first-list'], faults: [429, 500], action: 'relist', wait: '5s' },
    { places: ['stream'], faults: ['closed'], action: 'resume' },
    { places: ['stream'], faults: [410], action: 'relist' },
  ]);
  expect(profile.unobserved).toEqual(expect.arrayContaining(['informer.backoff', 'the fault restart']));
});

test.each([
  ['none', [1, 1.01, 1, 1.02], 0],
  ['up to its own length', [1.2, 1.4, 1.6, 1.8], 1],
])('a backoff whose jitter is %s', (_, stretches, jitter) => {
  const runs = stretches.map((stretch) =>
    refusedLists(
      'list-500',
      { status: 500 },
      [1, 2, 4].map((step) => step * stretch),
    ),
  );
  const profile = measured(
    ...runs,
    faultRun('watch-reset', [...cutAt3('reset'), watch(3 + (1 + jitter / 2))]),
  );
  expect(profile.informer?.backoff).toEqual({ steps: ['1s', '2s', '4s', '8s', '16s', '30s'], jitter });
  expect(profile.informer?.reactions?.map(({ wait }) => wait)).toEqual(['backoff', 'backoff', 'backoff']);
  expect(profile.unobserved).toContainEqual(expect.stringContaining('the ceiling'));
});

test("a library's repeats of a request are kept apart from its informer's backoff", () => {
  const round = [0.1, 0.2, 0.4, 0.8, 1.6];
  const errors = [3.01, 4.01, 6.01, 10.01].map((at) => watch(at, { error: 500 }));
  const streams = faultRun('watch-error-500', [...cutAt3(), ...errors, watch(18.01)]);
  const forbidden = refusedLists('list-403', { status: 403 }, [1, 2, 4, 8]);
  const overloaded = (waits) => refusedLists('list-500', { status: 500 }, waits);

  const profile = measured(streams, forbidden, overloaded([...round, 1, ...round, 2, ...round, 4, 0.1]));
  const firstSteps = ({ steps }) => steps.slice(0, 3);
  expect(profile.requests).toMatchObject({ repeats: 5, repeatReadsOn: [500] });
  expect(firstSteps(profile.requests.delay)).toEqual(['100ms', '200ms', '400ms']);
  expect(firstSteps(profile.informer.backoff)).toEqual(['1s', '2s', '4s']);
  expect(profile.informer.reactions).toContainEqual({
    places: ['first-list'],
    faults: [403, 500],
    action: 'relist',
    wait: 'backoff',
  });
  expect(profile.unobserved).not.toContain('requests.repeats');

  expect(measured(streams, overloaded(round)).unobserved).toContain('requests.repeats');
  expect(measured(streams, forbidden).requests.repeatReadsOn).toEqual([]);
});

test('a client that sends an expired version once more, and then exits', () => {
  const exchanges = [...cutAt3(), watch(3.01, { error: 410 }), watch(3.02, { error: 410 })];
  const exit = { code: 1, signal: null, at: seconds(4) };
  expect(
    measured(faultRun('watch-410', exchanges, { outcome: 'exited', exit })).informer?.reactions?.slice(1, -1),
  ).toEqual([
    { places: ['stream'], faults: [410], action: 'resume', times: 1 },
    { places: ['stream'], faults: [410], action: 'exit', exitCode: 1 },
  ]);
});

test('a client that always waits 10 s is not credited with reading Retry-After', () => {
  const told = refusedLists('list-429-retry-after', { status: 429, retryAfter: 7 }, [10, 10]);
  const unobserved = (wait) =>
    measured(told, refusedLists('list-429', { status: 429 }, [wait, wait])).unobserved;
  expect(unobserved(10)).toContain('requests.retryAfterOn');
  expect(unobserved(1)).not.toContain('requests.retryAfterOn');
});

test('an exit on one fault says nothing of another', () => {
  const exit = { code: 1, signal: null, at: seconds(1) };
  const { informer } = measured(
    faultRun('list-500', [list(0, { status: 500 })], { outcome: 'exited', exit }),
  );
  expect(informer?.reactions?.filter(({ action }) => action === 'exit')).toEqual([
    { places: ['first-list'], faults: [500], action: 'exit', exitCode: 1 },
  ]);
});

test.each([
  ['a fixed wait', [2, 2, 2, 2], 0.5],
  ['a growing wait', [1, 2, 4, 8, 16, 30, 30], 0.5],
])('jitter of 0 to 1 s on %s is seen', (_, steps, jitter) => {
  const draw = (run, step) => (((run + 3 * step) % 8) + 1) / 9;
  const runs = Array.from({ length: 8 }, (__, run) =>
    refusedLists(
      'list-500',
      { status: 500 },
      steps.map((wait, step) => wait + draw(run, step)),
    ),
  );
  const { informer } = measured(...runs);
  expect(informer?.backoff.jitter).toBeCloseTo(jitter, 0.7);
  expect(informer?.reactions?.[0].wait).toBe('backoff');
});

test.each([
  [0.01, undefined],
  [1.5, 'backoff'],
])('a client that is there %f s after each opening of the port waits %s', (delay, wait) => {
  const opened = [6, 12, 18, 24, 30, 36, 42, 48, 54, 60];
  const exchanges = [
    ...cutAt3('reset'),
    ...opened.map((at) => watch(at + delay, { until: at + 3, how: 'reset' })),
  ];
  const [rule] = measured(faultRun('port-closed', exchanges, { reopenings: opened.map(seconds) })).informer
    .reactions;
  expect(rule).toEqual({ places: ['watch'], faults: ['refused'], action: 'resume', wait });
});

/** Requests that take 4 ms each, through a bucket that starts full. */
const throttled = (qps, burst, url = PODS) =>
  Array.from({ length: 150 }, (_, index) =>
    sent(Math.max(index * 0.004, (index + 1 - burst) / qps) + (index % 3) / 1000, 'PUT', `${url}/a`),
  );

test('a token bucket is measured, and neither a fast client nor a slow worker has one', () => {
  expect(rateLimitIn(throttled(20, 30))).toMatchObject({ qps: 20, burst: 30, limitPerKind: false });
  expect(rateLimitIn(throttled(5, 10))).toMatchObject({ qps: 5, burst: 10 });
  expect([throttled(1e6, 1), throttled(10, 1), []].map(rateLimitIn)).toEqual([null, null, null]);
});

test('the client is a cluster file, whose check names what was not observed', () => {
  const widgets = '/apis/example.com/v1/widgets';
  const informers = [
    { ...INFORMER, copies: 2 },
    { asked: readAsked('GET', `${widgets}?watch=true&labelSelector=a`), copies: 1 },
  ];
  const lease = { held: true, seconds: 30 };
  const exchanges = [0, 5, 10, 15, 20].flatMap((at) => [
    sent(at, 'PUT', '/apis/coordination.k8s.io/v1/namespaces/a/leases/b', { lease }),
    sent(2 * at, 'GET', '/api/v1/nodes?resourceVersion=0'),
    sent(3 * at, 'PATCH', '/api/v1/namespaces/a/configmaps/heartbeat'),
  ]);
  const runs = [faultRun('outage-503', exchanges, { informers })];
  const survey = {
    name: 'kube-apiserver',
    informers,
    leads: true,
    answers: [readAsked('PATCH', `${widgets}/stampede-probe-1a/status`)],
  };
  const applied = [{ metadata: { name: 'widgets.example.com' }, spec: { scope: 'Cluster' } }];
  const written = describeClient({
    test: {},
    survey,
    release: '1.34',
    applied,
    runs,
    burst: [],
    profile: measureProfile(runs, false),
  });
  const cluster = parseCluster(parse(printMeasured(written)));
  expect(cluster.resources).toEqual({ 'widgets.example.com': { scope: 'Cluster' } });
  expect(cluster.clients).toMatchObject([
    {
      leaderElection: true,
      informers: [
        { resource: 'pods' },
        { resource: 'pods' },
        { labelSelector: 'a', reconcile: { verb: 'patch', subresource: 'status' } },
      ],
      polls: [{ resource: 'nodes', interval: '10s', resourceVersion: '0' }],
      writes: [{ resource: 'configmaps', verb: 'patch', interval: '15s' }],
      profile: { leaderElection: { leaseDuration: '30s', retryPeriod: '5s' } },
    },
  ]);
  expect(resolveCluster(cluster).assumed).toContainEqual(
    expect.stringMatching(/profile: not observed .*requests\.qps.*the fault restart/),
  );
});
