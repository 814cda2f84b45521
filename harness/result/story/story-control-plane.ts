/** What a story says of apiservers, their caches and etcd. */
import { MINUTE, SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { CacheSeen, FillFailure, Election, ServerSeen } from '../../../model/observations.ts';
import type { Handlers } from '../../../properties/property.ts';
import { etcd } from '../../../model/faults/targets.ts';
import { length, over, repeats, what, type Chronicle, type Episode } from './story-episodes.ts';
import { count, listed, size } from '../../../text/words.ts';

const SERVER_NEWS: Record<ServerSeen['state'], string> = {
  down: 'went down',
  up: 'began to listen again, with cold caches',
  ready: 'turned ready',
  unready: 'stopped being ready',
};

const SERVER_REASONS: Record<ServerSeen['reason'], string> = {
  '': '',
  restarted: '',
  'out-of-memory': ', killed for lack of memory',
  'liveness-probe': ', killed by the liveness probe',
  'store-unreachable': ', unable to reach etcd',
  'startup-hook': ', because its repair of NodePorts could not list services within a minute',
};

const ELECTION_REASONS: Record<Election['reason'], string> = {
  'leader-stopped': 'its leader had stopped',
  'slow-wal': 'its leader was stuck syncing the WAL',
  'out-of-memory': 'its members were killed for lack of memory',
  starved: 'its leader was too busy to send heartbeats',
  'lost-packets': 'heartbeats were lost',
};

const FILL_FAILURES: Record<FillFailure, string> = {
  conversion: ': its conversion webhook failed',
  expired: ': etcd had compacted the revision that it read',
  'reply-too-large': ': a batch of 10,000 objects is over the 2 GiB that etcd can send',
};
const WEBHOOK_NEWS = { answered: 'took up to', refused: 'had no endpoint', 'timed-out': 'timed out after' };

const CACHE_GAPS = { cold: 2 * SECOND, 'fill-failed': MINUTE, warm: SECOND };

export function controlPlaneEpisodes({ detail, turn }: Chronicle, serverCount: number): Handlers {
  const where = ({ servers }: Episode): string => {
    if (servers.size === serverCount) return serverCount === 1 ? 'the apiserver' : 'all apiservers';
    return `${servers.size === 1 ? 'apiserver' : 'apiservers'} ${listed([...servers].sort((a, b) => a - b).map(String))}`;
  };
  const caches = (episode: Episode): string =>
    `the watch ${episode.resources.size === 1 ? 'cache' : 'caches'} for ${what(episode)} on ${where(episode)}`;
  const addCacheNews = (seen: CacheSeen): void =>
    turn(`cache ${seen.state} ${seen.cause}`, CACHE_GAPS[seen.state], seen, (episode) => {
      if (seen.state === 'cold') return `${caches(episode)} went cold`;
      if (seen.state === 'fill-failed')
        return `${caches(episode)} failed to fill${repeats(episode)}${seen.cause ? FILL_FAILURES[seen.cause] : ''}`;
      const took = episode.to - episode.from;
      return `${caches(episode)} turned warm${took < SECOND ? '' : ` within ${length(took)}`}`;
    });
  const addServerNews = (seen: ServerSeen): void => {
    const news = SERVER_NEWS[seen.state] + SERVER_REASONS[seen.reason];
    turn(news, 2 * SECOND, seen, (episode) => `${where(episode)} ${news}`);
  };
  // A server that stops also turns unready and cold, just before or after, and that goes without saying.
  const stoppedAt: Micros[] = [];
  const held: (CacheSeen | ServerSeen)[] = [];
  const release = (now: Micros): void => {
    for (; held.length > 0 && held[0].at < now; held.shift()) {
      const [seen] = held;
      if (stoppedAt[seen.server] === seen.at) continue;
      if (seen.kind === 'server') addServerNews(seen);
      else addCacheNews(seen);
    }
  };
  let healedAt = 0;

  return {
    request: ({ at }) => release(at),
    server(seen) {
      release(seen.at);
      if (seen.state === 'down') stoppedAt[seen.server] = seen.at;
      if (seen.state === 'unready') held.push(seen);
      else addServerNews(seen);
    },
    cache(seen) {
      if (seen.state === 'cold') held.push(seen);
      else addCacheNews(seen);
    },
    'probe-failed'({ at, server, path, stores }) {
      if (stores.length === 0) return;
      const cause = listed(stores.map(etcd));
      const tell = (episode: Episode): string =>
        `/${path} failed on ${where(episode)} because of ${cause}${repeats(episode)}`;
      detail(`${path} ${cause}`, MINUTE, { at, server }, tell);
    },
    election({ at, store, reason }) {
      const text = `${etcd(store)} held an election because ${ELECTION_REASONS[reason]}`;
      turn(`election ${store} ${reason}`, MINUTE, { at }, (episode) => text + repeats(episode));
    },
    alarm({ at, store, fileBytes, quotaBytes }) {
      const text = `${etcd(store)} raised NOSPACE, at ${size(fileBytes)} against a quota of ${size(quotaBytes)}`;
      turn(`alarm ${store}`, MINUTE, { at }, () => text);
    },
    'webhook-call'({ at, webhook, service, request, outcome, takes }) {
      if (outcome === 'answered' && takes < SECOND) return;
      const resource = request?.caller.resource ?? 'the pods of a webhook';
      turn(`webhook ${service} ${webhook} ${outcome}`, MINUTE, { at, resource, amount: takes }, (episode) => {
        const how = outcome === 'refused' ? '' : ` ${length(episode.peak)}`;
        return `the webhook ${webhook} ${WEBHOOK_NEWS[outcome]}${how} for ${what(episode)}${repeats(episode)}`;
      });
    },
    'node-lost'({ at }) {
      const tell = (episode: Episode): string =>
        `the node controller marked ${count(episode.times, 'node')} not ready${over(episode)}`;
      turn('node-lost', MINUTE, { at }, tell);
    },
    healed: ({ at }) => (healedAt = at),
    'caught-up'({ at }) {
      if (at === 0) return;
      const late = at - healedAt < SECOND ? ' as' : `, ${length(at - healedAt)} after`;
      turn('caught-up', 0, { at }, () => `every client was up to date${late} the last fault ended`);
    },
  };
}
