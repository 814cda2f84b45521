/** What a story says of clients: what they asked for, and what they got. */
import { MINUTE, SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { FinalState, SeatWait } from '../../../model/observations.ts';
import {
  succeeded,
  type ApiRequest,
  type Cause,
  type Reply,
  type WatchEnd,
} from '../../../model/protocol.ts';
import type { Handlers } from '../../../properties/property.ts';
import { etcd } from '../../../model/faults/targets.ts';
import {
  detail,
  length,
  over,
  turn,
  what,
  who,
  type Chronicle,
  type Episode,
  type EpisodeKind,
} from './story-episodes.ts';
import { count, figure } from '../../../text/words.ts';

const CAUSES: Record<Cause, string> = {
  '': '',
  refused: 'connection refused',
  reset: 'connection reset',
  'client-timeout': 'no answer in time',
  'hung-up': '',
  'flow-control': '',
  'cache-warming': 'the cache was warming',
  'cache-behind': 'the cache was behind etcd',
  'version-too-large': 'too large resource version',
  expired: 'the resourceVersion had expired',
  deadline: 'the request timed out',
  'no-space': 'etcd was out of space',
  'etcd-timeout': 'etcd timed out',
  'etcd-too-large': 'too large for etcd',
  'grpc-send-limit': 'too large to send to etcd',
  'grpc-receive-limit': 'too large for etcd to receive',
  'body-limit': 'the body was too large',
  conversion: 'the conversion webhook failed',
  'backend-unavailable': 'the aggregated server was unavailable',
  'authorization-failed': 'delegated authorization failed',
};

/** Longer than client-go's longest backoff, so that the retries of one outage make one line. */
const RETRY_GAP = 65 * SECOND;
const NOTABLE_WAIT = SECOND;

const listedFrom = (source: string): EpisodeKind =>
  detail(RETRY_GAP, (episode) => {
    if (episode.total < 0.95) return undefined;
    return `${who(episode)} listed ${what(episode)} from ${source}, ${count(episode.total, 'copy', 'copies')}${over(episode)}`;
  });
const LISTED_FROM_CACHE = detail(
  RETRY_GAP,
  (episode) =>
    `${who(episode)} listed ${what(episode)} from the watch cache, ${count(episode.times, 'list')}${over(episode)}`,
);
const EXITED = turn(
  MINUTE,
  (episode) =>
    `${who(episode)} exited${episode.times > 1 ? `, ${figure(episode.times)} exits${over(episode)}` : ''}`,
);
const LOST_LEASE = turn(MINUTE, (episode) => `${who(episode)} lost leadership`);

export function clientEpisodes(chronicle: Chronicle): Handlers {
  const add = (
    key: string,
    kind: EpisodeKind,
    at: Micros,
    { caller }: Pick<ApiRequest, 'caller'>,
    amount = 0,
  ): void => chronicle.add(key, kind, { at, by: caller, resource: caller.resource, amount });

  const aggregated = new Set<string>();

  return {
    resource({ resource, servedBy }) {
      if (servedBy === 'aggregated') aggregated.add(resource);
    },
    scan({ at, request, store, resource, objects, collection }) {
      if (request === null || request.verb === 'get' || collection === 0) return;
      const source = aggregated.has(resource) ? 'the aggregated server' : etcd(store);
      add(`scan ${resource}`, listedFrom(source), at, request, objects / collection);
    },
    response(reply) {
      const { at, request, cause, status } = reply;
      if (succeeded(reply)) {
        const isRelist =
          request.verb === 'list' && request.caller.purpose === 'informer' && !request.continue;
        if (isRelist && reply.source === 'cache') add('relist', LISTED_FROM_CACHE, at, request);
      } else if (cause !== 'hung-up' && cause !== 'flow-control') {
        add(`failed ${status} ${cause}`, failure(reply), at, request, reply.retryAfter);
      }
    },
    'initial-events': ({ at, request }) => add('relist', LISTED_FROM_CACHE, at, request),
    'watch-end'(end) {
      const how = watchEnding(end);
      if (how === undefined) return;
      const tell = (episode: Episode): string =>
        `${count(episode.times, 'watch', 'watches')} of ${who(episode)} ${how}${over(episode)}`;
      add(`watch ${how}`, detail(end.how === 'error' ? RETRY_GAP : 10 * SECOND, tell), end.at, end.request);
    },
    'seat-wait'(wait) {
      const { at, request, level, outcome, waited } = wait;
      if (outcome === 'abandoned' || (outcome === 'started' && waited < NOTABLE_WAIT)) return;
      add(`seats ${level} ${outcome === 'started'}`, seatWait(wait), at, request, waited);
    },
    process(seen) {
      if (seen.state === 'exited') chronicle.add('exited', EXITED, { at: seen.at, by: seen });
    },
    leadership(seen) {
      if (seen.state === 'lost') add('lease', LOST_LEASE, seen.at, seen);
    },
    'final-state'(state) {
      const plight = plightOf(state);
      if (plight === undefined) return;
      add(
        plight,
        turn(MINUTE, (episode) => `in the end, ${who(episode)} ${plight} ${what(episode)}`),
        state.at,
        state,
      );
    },
  };
}

function failure({ status, cause }: Reply): EpisodeKind {
  const answer = status === 0 ? CAUSES[cause] : `${status}${cause === '' ? '' : ` (${CAUSES[cause]})`}`;
  return detail(RETRY_GAP, (episode) => {
    const subject = cause === 'refused' || cause === 'reset' ? '' : ` for ${what(episode)}`;
    const retryAfter =
      episode.peak > 0 ? `, with Retry-After of ${episode.peak > 1 ? 'up to ' : ''}${episode.peak} s` : '';
    const times = episode.times === 1 ? '' : `, ${figure(episode.times)} times${over(episode)}`;
    return `${who(episode)} got ${answer}${subject}${times}${retryAfter}`;
  });
}

function seatWait({ level, outcome }: SeatWait): EpisodeKind {
  return detail(20 * SECOND, (episode) => {
    const requests = `${count(episode.times, 'request')}${over(episode)}`;
    return outcome === 'started'
      ? `${who(episode)} queued up to ${length(episode.peak)} for seats in ${level}, ${requests}`
      : `${who(episode)} got 429 from flow control in ${level}, ${requests}`;
  });
}

/** Nothing for a watch that ran its time, or that its client left. */
function watchEnding({ at, request, how, status, cause }: WatchEnd): string | undefined {
  if (how === 'hung-up') return undefined;
  if (how === 'error') return `ended with ${status}${CAUSES[cause] === '' ? '' : ` (${CAUSES[cause]})`}`;
  if (how !== 'closed') return 'broke';
  return request.timeout > 0 && at >= request.at + request.timeout - SECOND ? undefined : 'ended early';
}

function plightOf({ running, watching, view, expected, unreconciled }: FinalState): string | undefined {
  if (!running) return 'had stopped running, and so watching';
  if (!watching) return 'had no watch on';
  if (view && expected && view.digest !== expected.digest) return 'differed from etcd on';
  return unreconciled > 0 ? 'had still to reconcile' : undefined;
}
