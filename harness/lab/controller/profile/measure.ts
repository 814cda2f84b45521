/** The profile of a controller, as far as its traffic showed it. The rest stays as client-go has it. */
import { Document, isScalar, visit } from 'yaml';
import type { ListPolicy, Reaction } from '../../../../model/clients/profile.ts';
import { HOUR, SECOND, seconds } from '../../../../model/kernel/units.ts';
import { DEFAULT_BUDGETS } from '../../../../properties/budgets.ts';
import { formatDuration } from '../../../io/quantities.ts';
import type { ProfileSpec } from '../../../config/profiles/schema.ts';
import { FAULTS, RETRY_AFTER_SECONDS } from '../faults.ts';
import { informerLoops } from '../loops.ts';
import { isListing, type Asked } from '../proxy/exchange.ts';
import type { FaultRun } from '../fault-run.ts';
import { measureReactions } from './reactions.ts';
import { responsesIn, type Response } from './responses.ts';

type InformerSpec = NonNullable<ProfileSpec['informer']>;
type ReactionSpec = NonNullable<InformerSpec['reactions']>[number];

/** No fault here brings these out. */
const NEVER_OBSERVED = [
  'requests: repeats, timeout, qps, burst, and how writes are retried',
  'informer: when the backoff resets, turnaround, silenceTimeout, relistInterval, extraLoopInterval',
  'informer: the waits while the port is closed, and reactions to faults that were never injected',
  'leaderElection',
  'process',
  'workQueue',
];
/** A backoff whose last step is this much longer than the one before had not reached its ceiling. */
const STILL_GROWING = 1.3;
/** The most that a profile can say. */
const LONGEST_TIMEOUT = 24 * HOUR;

export function measureProfile(runs: readonly FaultRun[], viewChecked: boolean): ProfileSpec {
  const responses = responsesIn(runs);
  const honors = honorsRetryAfter(responses.flat());
  const { reactions, backoff, mindsShortWatch } = measureReactions(responses, honors !== false);
  const loops = runs.flatMap(informerLoops);
  const watches = loops.flat().flatMap(({ asked }) => (asked.verb === 'watch' ? asked : []));
  const first = loops.at(0)?.[0].asked;
  const expiry = runs.find(({ fault }) => fault.name === 'watch-410');
  const sentAtExpiry = expiry ? informerLoops(expiry).flat() : [];
  const relist = expiry && sentAtExpiry.find(({ at, asked }) => at > expiry.beganAt && asked.verb === 'list');
  const decided = viewChecked && (expiry?.outcome === 'converged' || expiry?.outcome === 'check-failed');

  const informer: InformerSpec = {
    start: first && (first.watchList ? 'watch-list' : isListing(first) ? 'list' : 'watch'),
    firstList: first?.verb === 'list' ? listPolicy(first) : undefined,
    relist: relist && listPolicy(relist.asked),
    bookmarks: watches.at(0)?.bookmarks,
    watchTimeout: watchTimeout(watches),
    shortWatch: mindsShortWatch === null ? undefined : formatDuration(mindsShortWatch ? SECOND : 0),
    relistReportsDeletes: decided ? expiry.outcome === 'converged' : undefined,
    backoff: backoff ? { steps: backoff.steps.map(formatDuration), jitter: backoff.jitter ?? 0 } : undefined,
    reactions: reactions.map(written),
  };
  const [before = 0, last = 0] = backoff?.steps.slice(-2) ?? [];
  const tried = runs.filter(({ outcome }) => outcome !== 'no-start').map(({ fault }) => fault.name);
  return {
    apiVersion: 'stampede/v1',
    kind: 'Profile',
    extends: 'client-go',
    requests: { repeatReadsOn: [], ...(honors === false && { repeats: 0, retryAfterOn: [] }) },
    informer,
    unobserved: [
      ...Object.entries(informer).flatMap(([field, value]) =>
        value === undefined ? `informer.${field}` : [],
      ),
      ...(backoff?.jitter === null ? ['informer.backoff: its jitter, taken to be none'] : []),
      ...(last > STILL_GROWING * before
        ? ['informer.backoff: its ceiling, taken to be the last step seen']
        : []),
      ...(honors === null ? ['requests.retryAfterOn'] : []),
      ...FAULTS.filter((fault) => !tried.includes(fault.name)).map(({ name }) => `the fault ${name}`),
      ...NEVER_OBSERVED,
    ],
  };
}

export function printProfile(profile: ProfileSpec): string {
  const heading =
    '# Measured by kube-stampede test-controller. Whatever is unobserved is as client-go has it.\n';
  const document = new Document(profile, { aliasDuplicateObjects: false });
  // One line for each rule, and for each short list.
  visit(document, {
    Map: (key, map) => void (map.flow = typeof key === 'number'),
    Seq: (_, list) =>
      void (list.flow = list.items.every((item) => isScalar(item) && !String(item.value).includes(' '))),
  });
  return heading + document.toString({ lineWidth: 0 });
}

/** Null when it met no such header, or waits as long without one. */
function honorsRetryAfter(responses: readonly Response[]): boolean | null {
  const asked = seconds(RETRY_AFTER_SECONDS) - DEFAULT_BUDGETS.retryAfterTolerance;
  const waitsAfter = (header: number): number[] =>
    responses.flatMap(({ fault, retryAfter, wait }) =>
      fault === 429 && retryAfter === header ? (wait ?? []) : [],
    );
  const [told, untold] = [waitsAfter(RETRY_AFTER_SECONDS), waitsAfter(0)];
  if (told.some((wait) => wait < asked)) return false;
  return told.length === 0 || (untold.length > 0 && untold.every((wait) => wait >= asked)) ? null : true;
}

function listPolicy({ resourceVersion, limit }: Asked): ListPolicy {
  return { resourceVersion: resourceVersion < 0 ? '' : resourceVersion === 0 ? '0' : 'last', limit };
}

function watchTimeout(watches: readonly Asked[]): InformerSpec['watchTimeout'] {
  if (watches.length === 0) return undefined;
  const sent = watches
    .map(({ timeout }) => timeout)
    .filter((timeout) => timeout > 0)
    .sort((one, other) => one - other);
  const bounded = (timeout = 0): string => formatDuration(Math.min(timeout, LONGEST_TIMEOUT));
  return { min: bounded(sent.at(0)), max: bounded(sent.at(-1)) };
}

function written({ places, faults, wait, ...rule }: Reaction): ReactionSpec {
  return {
    places: places && [...places],
    faults: faults && [...faults],
    ...rule,
    wait: wait === 0 ? undefined : wait === 'backoff' ? wait : formatDuration(wait),
  };
}
