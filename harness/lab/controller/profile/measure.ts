/** The profile of a controller, as far as its traffic showed it. The rest is given values that harm nobody. */
import type { ListPolicy, Reaction } from '../../../../model/clients/profile.ts';
import { HOUR, SECOND, seconds, type Micros } from '../../../../model/kernel/units.ts';
import { DEFAULT_BUDGETS } from '../../../../properties/budgets.ts';
import { formatDuration } from '../../../io/quantities.ts';
import type { ProfileSpec, WaitsSpec } from '../../../config/profiles/schema.ts';
import { FAULTS, RETRY_AFTER_SECONDS } from '../faults.ts';
import { informerLoops } from '../loops.ts';
import { isListing, type Asked, type Exchange } from '../proxy/exchange.ts';
import type { FaultRun } from '../fault-run.ts';
import { rateKeptUpIn, rateLimitIn } from './burst.ts';
import { measureElection } from './election.ts';
import { layersOf } from './layers.ts';
import { measureReactions } from './reactions.ts';
import { responsesIn, type Response } from './responses.ts';
import type { Backoff } from './waits.ts';

type InformerSpec = NonNullable<ProfileSpec['informer']>;
type ReactionSpec = NonNullable<InformerSpec['reactions']>[number];

/** No fault here brings these out. */
const NEVER_OBSERVED = [
  'the repeats of writes, and the timeouts, pings and encoding of requests',
  'when informer.backoff resets, and the timers of informers',
  'reactions to other faults',
  'writes to other objects than the one that changed',
  'process',
  'workQueue',
];
/** A backoff whose last step is this much longer than the one before had not reached its ceiling. */
const STILL_GROWING = 1.3;
/** As client-go has them. */
const GENTLE = { ceiling: 30 * SECOND, jitter: 1 };
/** The most that a profile can say. */
const LONGEST_TIMEOUT = 24 * HOUR;

export function measureProfile(
  runs: readonly FaultRun[],
  viewChecked: boolean,
  burst: readonly Exchange[] = [],
): ProfileSpec {
  const responses = responsesIn(runs);
  const honors = honorsRetryAfter(responses.flat());
  // A wait that may have been the header's tells nothing of the client's own.
  const isOwn = ({ retryAfter, wait }: Response): boolean =>
    retryAfter === 0 || (honors === false && wait !== null);
  const { repeats, loops: reaching } = layersOf(responses.map((loop) => loop.filter(isOwn)));
  const { reactions, backoff, mindsShortWatch } = measureReactions(reaching);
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
    backoff: backoff ? writtenBackoff(backoff) : undefined,
    reactions: reactions.map(written),
  };
  const rateLimit = rateLimitIn(burst);
  const leaderElection = measureElection(runs);
  const untried = FAULTS.filter(
    ({ name }) => !runs.some((run) => run.fault.name === name && run.outcome !== 'no-start'),
  );
  return {
    apiVersion: 'stampede/v1',
    kind: 'Profile',
    extends: 'client-go',
    requests: {
      repeatReadsOn: [],
      ...(rateLimit ?? { qps: rateKeptUpIn(burst) }),
      ...(honors === false && { repeats: 0, retryAfterOn: [] }),
      ...(repeats && {
        repeats: repeats.count,
        repeatReadsOn: repeats.faults,
        delay: writtenBackoff(repeats.delay),
      }),
    },
    informer,
    leaderElection,
    unobserved: [
      ...Object.entries(informer).flatMap(([field, value]) =>
        value === undefined ? `informer.${field}` : [],
      ),
      ...(backoff?.jitter === null ? ['the jitter of informer.backoff'] : []),
      ...(backoff && upToCeiling(backoff).length > backoff.steps.length
        ? ['the ceiling of informer.backoff']
        : []),
      ...(repeats?.spent ? [] : ['requests.repeats']),
      ...(repeats?.delay.jitter === null ? ['the jitter of requests.delay'] : []),
      ...(honors === null ? ['requests.retryAfterOn'] : []),
      ...(rateLimit === null ? ['requests.qps and burst'] : []),
      leaderElection ? 'leaderElection.renewDeadline and release' : 'leaderElection',
      ...untried.map(({ name }) => `the fault ${name}`),
      ...NEVER_OBSERVED,
    ],
  };
}

function writtenBackoff(backoff: Backoff): WaitsSpec {
  return { steps: upToCeiling(backoff).map(formatDuration), jitter: backoff.jitter ?? GENTLE.jitter };
}

/** A backoff that was still growing when the fault ended is taken to go on doubling. */
function upToCeiling({ steps }: Backoff): Micros[] {
  const [before = Infinity, last = 0] = steps.slice(-2);
  const all = [...steps];
  const isCutShort = last > STILL_GROWING * before;
  for (let step = last; isCutShort && step < GENTLE.ceiling; step *= 2)
    all.push(Math.min(2 * step, GENTLE.ceiling));
  return all;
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
