import { describe, expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { probeBackend } from './aggregation.ts';
import { BACKEND, GADGETS, labOf, narrow, narrowLevel, START, took, type Lab } from './testing/lab.ts';

const ALICE = { resource: GADGETS, user: 'alice' };

describe('access reviews', () => {
  /** The backend is a service account of kube-system, so its reviews take a seat in `workload-high`. */
  const isReviewed = (lab: Lab, ...request: Parameters<Lab['send']>) => {
    const sent = lab.send(...request);
    const reviews = lab.level('workload-high').seatsInUse;
    expect(lab.answer(sent).status).toBeLessThan(300);
    return reviews === 1;
  };

  test('add a round trip, are not observed, and spare administrators', () => {
    const lab = labOf();
    expect(took(lab.ask(ALICE, 'get')) - took(lab.ask(GADGETS, 'get'))).toBe(1000);
    expect([lab.all('request').length, lab.all('response').length]).toEqual([2, 2]);
    expect(isReviewed(lab, GADGETS, 'list')).toBe(false);
  });

  test.each([
    [10.000_999, false],
    [10.001, true],
  ])('are cached for 10 s from their answer, however often they are used: at %d s', (moment, again) => {
    const lab = labOf();
    expect(isReviewed(lab, ALICE, 'list')).toBe(true);
    lab.until(5);
    expect(isReviewed(lab, ALICE, 'list')).toBe(false);
    probeBackend(lab.world, 1, lab.world.backends[1]!);
    lab.until(moment);
    expect(isReviewed(lab, ALICE, 'list')).toBe(again);
    // Only a new review starts another 10 s.
    expect(isReviewed(lab, ALICE, 'list')).toBe(!again);
  });

  test('are cached for one user, verb, selection and object', () => {
    const lab = labOf();
    lab.ask(ALICE, 'get', { object: 1 });
    expect([
      isReviewed(lab, { ...ALICE, user: 'bob' }, 'get', { object: 1 }),
      isReviewed(lab, ALICE, 'update', { object: 1 }),
      isReviewed(lab, { ...ALICE, namespace: 'a' }, 'get', { object: 1 }),
      isReviewed(lab, ALICE, 'get', { object: 2 }),
      isReviewed(lab, ALICE, 'get', { object: 1 }),
    ]).toEqual([true, true, true, true, false]);
  });

  test.each([
    ['an update of any of many objects', ALICE, 'update', {}, true],
    ['an update of one object', ALICE, 'update', { object: 1 }, false],
    ['an update of a named object', { ...ALICE, fieldSelector: 'metadata.name=a' }, 'update', {}, false],
    ['a create', ALICE, 'create', {}, false],
  ] as const)(
    'of repeated writes, only those to unnamed objects are each reviewed: %s',
    (_, asker, verb, options, again) => {
      const lab = labOf();
      lab.ask(asker, verb, options);
      expect(isReviewed(lab, asker, verb, options)).toBe(again);
    },
  );

  test('a review that waits in a queue for a quarter of its 10 s fails its request', () => {
    const subject = { kind: 'Group', group: { name: 'system:authenticated' } };
    const lab = labOf({ manifests: narrowLevel(subject, { resources: ['subjectaccessreviews', 'pods'] }) });
    lab.outage(9);
    for (let sent = 0; sent < 3; sent++) lab.send(narrow('bob'), 'get');
    expect(lab.ask(ALICE, 'get')).toMatchObject({
      status: 500,
      cause: 'authorization-failed',
      source: 'backend',
      at: 2.5 * SECOND,
    });
    expect(lab.all('seat-wait')).toEqual([]);
  });

  test('a review outlives a client that hangs up, and answers nobody', () => {
    const lab = labOf();
    lab.hangUp(lab.send(ALICE, 'get'));
    lab.until(1);
    expect(lab.all('response')).toMatchObject([{ cause: 'hung-up' }]);
    expect(lab.level('workload-high').seatsInUse).toBe(0);
  });
});

describe('availability', () => {
  test('an outage gives 503 and closes its watches, and is over as soon as it ends', () => {
    const lab = labOf();
    const [watch] = [lab.watch(GADGETS), lab.watch('pods')];
    lab.inject({ type: 'backend-outage', backend: BACKEND, seconds: 5 });
    expect(lab.all('watch-end')).toMatchObject([{ request: watch, how: 'closed' }]);
    expect(lab.ask(GADGETS, 'get')).toMatchObject({ status: 503, cause: 'backend-unavailable' });
    lab.until(5.1);
    expect(lab.ask(GADGETS, 'get').status).toBe(200);
  });

  test('a write in flight when the backend dies gets 503 at once', () => {
    const lab = labOf();
    const write = lab.send(GADGETS, 'update');
    lab.inject({ type: 'backend-outage', backend: BACKEND, seconds: 20 });
    expect(lab.answer(write)).toMatchObject({ status: 503, cause: 'backend-unavailable' });
    expect(lab.world.now).toBeLessThan(SECOND);
  });

  test('each change of the verdict is one write to the core store', () => {
    const lab = labOf();
    lab.inject({ type: 'backend-outage', backend: BACKEND, seconds: 20 });
    lab.until(60);
    expect(lab.ask('pods', 'get').revision).toBe(START + 1 + 2);
  });

  test('a slow backend keeps its watches, and answers late', () => {
    const lab = labOf();
    lab.watch(GADGETS);
    lab.inject({ type: 'slow-backend', backend: BACKEND, delaySeconds: 2, seconds: 9 });
    expect(took(lab.ask(GADGETS, 'get'))).toBe(2 * SECOND + 1000);
    expect(took(lab.ask(GADGETS, 'watch', { resourceVersion: START }))).toBe(2 * SECOND + 1000);
    expect(lab.all('watch-end')).toEqual([]);
  });

  test.each([
    [5, 200],
    [5.001, 503],
  ])('a backend that takes %d s gives %d within 30 s', (delaySeconds, status) => {
    const lab = labOf();
    lab.inject({ type: 'slow-backend', backend: BACKEND, delaySeconds, seconds: 60 });
    lab.until(30);
    expect(lab.ask(GADGETS, 'get').status).toBe(status);
  });

  test('a failed probe is repeated after waits that double, or at the next resync', () => {
    const lab = labOf();
    const backend = lab.world.backends[1]!;
    backend.resyncAt = 30 * SECOND;
    const nextIn = () => {
      probeBackend(lab.world, 1, backend);
      return (backend.probeAt - lab.world.now) / SECOND;
    };
    const slow = { type: 'slow-backend', backend: BACKEND, delaySeconds: 9, seconds: 0.1 } as const;
    lab.inject(slow);
    expect(Array.from({ length: 7 }, nextIn)).toEqual([1, 1, 3, 5, 10, 20, 30]);
    lab.until(0.5);
    expect(nextIn()).toBe(29.5);
    lab.inject(slow);
    expect(nextIn()).toBe(1);
  });
});
