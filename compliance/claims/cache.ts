/** Claims about the watch cache. */
import { MILLISECOND, SECOND, type Micros } from '../../model/kernel/units.ts';
import type { RequestOptions, Verb } from '../../model/protocol.ts';
import type { Asker, ModelLab } from '../../harness/fidelity/conformance/model-lab.ts';
import { count, duration, figure, listed } from '../../text/words.ts';
import { ask, describeReply, measured, monitored, probed, undecided } from '../checks.ts';
import { evidence, type Check, type Claim } from '../claim.ts';

const PODS = { resource: 'pods' };
const ONE_NODES_PODS = { ...PODS, fieldSelector: 'spec.nodeName=node-0' };
const CLUSTER = { resources: { pods: { objects: 2000 } } };

export const warmUpSparesEtcd: Claim = {
  number: 1,
  title: 'A warm-up spares etcd',
  statement:
    'A watch cache that fills, for the first time or again, no longer sets off a spike of reads on etcd (KEP-4568).',
  rowKinds: ['cache-routing', 'cache-episode', 'herd'],
  checks: [
    monitored({
      title: 'Kubelets start while the pod cache fills again',
      scenario: 'kubelets-meet-a-refill.yaml',
      property: 'bounded-etcd-load',
      search: true,
    }),
    monitored({
      title: 'Kubelets start while the caches of a restarted apiserver fill for the first time',
      scenario: 'kubelets-meet-a-restart.yaml',
      property: 'bounded-etcd-load',
    }),
    monitored({
      title: 'Agents whose first list is paged and has no selector start during the refill',
      condition:
        'few clients begin with a paged list that has no selector, as an informer does unless it streams',
      scenario: 'agents-meet-a-refill.yaml',
      property: 'bounded-etcd-load',
    }),
  ],
};

const NOT_PASSED_ON = 'the request is no get, and no paged list without a selector';
const AT_ONCE = 100 * MILLISECOND;

/** The request asks for the latest version, unless `options` say otherwise. */
function refusedWhileWarming(
  heading: Pick<Check, 'title' | 'condition'>,
  asker: Asker,
  verb: Verb,
  options: RequestOptions = {},
): Check {
  return probed(heading, CLUSTER, (lab) => {
    lab.restart(['pods']);
    const reply = ask(lab, asker, verb, { resourceVersion: lab.world.stores[0].revision, ...options });
    if (reply === undefined) return evidence(false, describeReply(reply));
    const waited = reply.at - reply.request.at;
    return evidence(
      reply.status === 429 && reply.retryAfter > 0 && waited <= AT_ONCE,
      `${describeReply(reply)}, after ${duration(waited / SECOND)}`,
    );
  });
}

export const warmingCacheRefuses: Claim = {
  number: 2,
  title: 'A warming cache refuses at once',
  statement:
    'A request that a warming cache cannot serve is answered 429 with Retry-After, so such requests do not collect in flow control.',
  rowKinds: ['cache-routing', 'cache-episode', 'herd'],
  checks: [
    refusedWhileWarming({ title: 'A watch meets a warming cache' }, ONE_NODES_PODS, 'watch'),
    refusedWhileWarming(
      { title: "A list of one node's pods at a known version does" },
      ONE_NODES_PODS,
      'list',
    ),
    refusedWhileWarming({ title: 'A list of all pods at "0", with no limit, does' }, PODS, 'list', {
      resourceVersion: 0,
    }),
    refusedWhileWarming(
      { title: 'The same list with a limit of 500 does', condition: NOT_PASSED_ON },
      PODS,
      'list',
      { resourceVersion: 0, limit: 500 },
    ),
    refusedWhileWarming({ title: 'A get at a known version does', condition: NOT_PASSED_ON }, PODS, 'get'),
    monitored({
      title: 'Kubelets return to an apiserver with 60 seats, whose caches take 75 s to fill',
      scenario: 'few-seats-and-slow-fills.yaml',
      property: 'no-seat-starvation',
      search: true,
    }),
  ],
};

export const readyMeansWarm: Claim = {
  number: 3,
  title: 'Ready means warm',
  statement: 'An apiserver reports ready only once its watch caches are warm.',
  rowKinds: ['cache-episode'],
  checks: [
    monitored({
      title: 'A restart with the readiness hook on, and config maps that take 10 s to fill',
      scenario: 'restart-with-hook.yaml',
      property: 'ready-means-warm',
    }),
    monitored({
      title: "The same with the release's default gates",
      condition: 'WatchCacheInitializationPostStartHook is turned on',
      scenario: 'restart-with-default-gates.yaml',
      property: 'ready-means-warm',
    }),
    monitored({
      title: 'The hook on, and config maps that take 70 s',
      condition: 'the fill ends within --storage-initialization-timeout',
      scenario: 'restart-outlasting-hook.yaml',
      property: 'ready-means-warm',
    }),
    measured(
      {
        title: 'The hook on, and a custom resource whose cache is the slowest to fill',
        condition: 'the resource is built in',
        scenario: 'restart-with-large-crd.yaml',
      },
      ({ coldWhenReady }) =>
        evidence(
          coldWhenReady.size === 0,
          `cold as the server turned ready: ${listed([...coldWhenReady]) || 'none'}`,
        ),
    ),
    measured(
      {
        title: 'The hook on, and the pod cache of a running server fills again for 30 s',
        condition: 'the caches are filling at start-up, not again later',
        scenario: 'refill-with-hook.yaml',
      },
      ({ cachesTurnedCold, serversTurnedUnready }) =>
        cachesTurnedCold === 0
          ? undecided('no cache turned cold')
          : evidence(
              serversTurnedUnready > 0,
              `${count(cachesTurnedCold, 'cache')} turned cold, and ${count(serversTurnedUnready, 'server')} unready`,
            ),
    ),
  ],
};

function listSource(
  title: string,
  expected: 'etcd' | 'not etcd',
  prepare: (lab: ModelLab) => [string, RequestOptions],
): Check {
  return probed({ title }, CLUSTER, (lab) => {
    const [resource, options] = prepare(lab);
    const reply = ask(lab, { resource }, 'list', options);
    return evidence((reply?.source === 'etcd') === (expected === 'etcd'), describeReply(reply));
  });
}

/** On an idle server the time that a list takes is the work that it costs. */
function timeOfList(lab: ModelLab, options: RequestOptions): Micros | undefined {
  const reply = ask(lab, PODS, 'list', options);
  return reply?.status === 200 ? reply.at - reply.request.at : undefined;
}

export const versionDecidesSource: Claim = {
  number: 8,
  title: 'resourceVersion picks cache or etcd',
  statement:
    'Every list without a resourceVersion is read from etcd. No list at "0" is, and it costs a hundredth as much.',
  rowKinds: ['cache-routing'],
  checks: [
    listSource('Pods are listed with no version, from a warm server', 'etcd', () => ['pods', {}]),
    listSource('Pods are listed at "0", from a warm server', 'not etcd', () => [
      'pods',
      { resourceVersion: 0 },
    ]),
    listSource('Pods are listed at "0" with a limit of 500, while the cache warms', 'not etcd', (lab) => {
      lab.restart(['pods']);
      return ['pods', { resourceVersion: 0, limit: 500 }];
    }),
    listSource('Events are listed at "0"', 'not etcd', () => ['events', { resourceVersion: 0 }]),
    probed(
      {
        title:
          '2,000 pods are listed from etcd, which is too old for consistent cache reads, and then at "0"',
        estimated: true,
      },
      { ...CLUSTER, etcd: { version: '3.5.12' } },
      (lab) => {
        const [unset, zero] = [timeOfList(lab, {}), timeOfList(lab, { resourceVersion: 0 })];
        if (unset === undefined || zero === undefined) return undecided('a list failed');
        const times = `${duration(unset / SECOND)} against ${duration(zero / SECOND)}`;
        return evidence(unset >= 100 * zero, `${times}, or ${figure(unset / zero)} times as much`);
      },
    ),
  ],
};

const WRITES = 300;

/** Writes pods at a steady pace, and returns the revision that each write made. */
function writePods(lab: ModelLab, interval: Micros): number[] {
  return Array.from({ length: WRITES }, (_, object) => {
    const revision = lab.write('pods', object);
    lab.wait(interval);
    return revision;
  });
}

function watchFrom(lab: ModelLab, resourceVersion: number): { status?: number; error?: number } {
  const watch = lab.send(PODS, 'watch', { resourceVersion, timeout: SECOND });
  const status = lab.answerTo(watch, SECOND)?.status;
  lab.wait(10 * MILLISECOND);
  return { status, error: lab.seen('watch-end', watch).find(({ how }) => how === 'error')?.status };
}

/** How many of the latest writes a watch can still start from, by bisection. */
function resumable(lab: ModelLab, revisions: readonly number[]): number {
  let [refused, accepted] = [-1, revisions.length];
  while (accepted - refused > 1) {
    const middle = (refused + accepted) >> 1;
    const { status, error } = watchFrom(lab, revisions[middle]);
    if (status === 200 && error === undefined) accepted = middle;
    else refused = middle;
  }
  return revisions.length - accepted;
}

export const historyIsFixed: Claim = {
  number: 9,
  title: 'A fixed ring, then HTTP 410',
  statement:
    'The cache keeps a fixed number of recent changes, and a watch from before them is answered with HTTP status 410.',
  rowKinds: ['cache-episode'],
  checks: [
    probed({ title: `${WRITES} writes 2 s apart, then ${WRITES} writes 10 ms apart` }, CLUSTER, (lab) => {
      const [slow, fast] = [2 * SECOND, 10 * MILLISECOND].map((pace) => resumable(lab, writePods(lab, pace)));
      return evidence(
        slow === fast,
        `a watch could start from the last ${slow} slow writes, and the last ${fast} fast ones`,
      );
    }),
    probed({ title: 'A watch starts from a version that has left the history' }, CLUSTER, (lab) => {
      const { status, error } = watchFrom(lab, writePods(lab, 2 * SECOND)[0]);
      if (status === 200 && error === undefined) return undecided('the version was still in the history');
      return evidence(
        status === 410,
        `HTTP ${status}${error ? `, then an ERROR event with code ${error}` : ''}`,
      );
    }),
  ],
};
