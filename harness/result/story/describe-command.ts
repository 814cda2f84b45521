import { match, P } from 'ts-pattern';
import type { Command } from '../../../model/commands.ts';
import { count, duration } from '../../../text/words.ts';

/** What a command does, as one line in the imperative, with no full stop. */
export function describeCommand(command: Command): string {
  const lasting = 'seconds' in command ? `for ${duration(command.seconds)}` : '';
  return match(command)
    .with({ type: 'wait' }, ({ seconds }) => `wait ${duration(seconds)}`)
    .with(
      { type: 'write-burst' },
      ({ writes, resource, seconds }) =>
        `send ${count(writes, 'write')} to ${resource} over ${duration(seconds)}`,
    )
    .with({ type: 'delete' }, ({ objects, resource }) => `delete ${objects} of the ${resource}`)
    .with({ type: 'restart-apiserver' }, ({ servers, graceful, upgrade, downSeconds, extraFillSeconds }) => {
      const how = `${graceful ? 'gracefully' : 'kill and'} ${upgrade ? 'upgrade' : 'restart'}`;
      return `${how} ${apiservers(servers)} (down ${duration(downSeconds)}${slower(', caches take', extraFillSeconds)})`;
    })
    .with({ type: 'reinitialize-cache' }, ({ resource, servers, extraFillSeconds }) => {
      const fill = extraFillSeconds > 0 ? ` (${slower('it takes', extraFillSeconds)})` : '';
      return `reinitialize the watch cache for ${resource} on ${apiservers(servers)}${fill}`;
    })
    .with(
      { type: 'drop-watches' },
      ({ client, reset }) =>
        `${reset ? 'reset' : 'close'} every watch${client === undefined ? '' : ` of ${client}`}`,
    )
    .with({ type: 'restart-clients' }, ({ client }) =>
      client === undefined ? 'restart every client, kubelets included' : `restart every replica of ${client}`,
    )
    .with({ type: 'add-nodes' }, ({ percent }) => `add ${percent}% more nodes at once`)
    .with({ type: 'list-flood' }, ({ client, listsPerSecond }) => {
      const lists = count(listsPerSecond, client === undefined ? 'unpaged pod list' : 'list');
      return `send ${lists} a second from ${client ?? 'an outsider'} ${lasting}`;
    })
    .with(
      { type: 'event-storm' },
      ({ eventsPerSecond }) => `create ${count(eventsPerSecond, 'event')} a second ${lasting}`,
    )
    .with({ type: 'compact' }, ({ store }) => `compact ${etcd(store)}`)
    .with({ type: 'defragment' }, ({ store }) => `defragment ${etcd(store)}`)
    .with({ type: 'etcd-leader-change' }, ({ store }) => `stop the leader of ${etcd(store)}`)
    .with(
      { type: 'slow-disk' },
      ({ store, fsyncMilliseconds }) =>
        `slow the disk of ${etcd(store)} to ${duration(fsyncMilliseconds / 1000)} per fsync ${lasting}`,
    )
    .with({ type: 'etcd-outage', mode: 'dead' }, ({ store }) => `take ${etcd(store)} down ${lasting}`)
    .with({ type: 'etcd-outage' }, ({ store }) => `leave ${etcd(store)} without quorum ${lasting}`)
    .with({ type: 'packet-loss' }, ({ percent }) => `lose ${percent}% of packets ${lasting}`)
    .with(
      { type: 'partition', server: P.number },
      ({ server }) => `cut apiserver ${server} off from etcd ${lasting}`,
    )
    .with({ type: 'partition' }, ({ client }) => `cut ${client} off from the apiservers ${lasting}`)
    .with({ type: 'deny' }, ({ client, resource }) => `forbid ${resource} to ${client} (403) ${lasting}`)
    .with(
      { type: 'missing-resource' },
      ({ client, resource }) => `hide ${resource} from ${client} (404) ${lasting}`,
    )
    .with(
      { type: 'failing-conversion' },
      ({ resource }) => `break the conversion webhook of ${resource} ${lasting}`,
    )
    .with(
      { type: 'slow-backend' },
      ({ backend, delaySeconds }) =>
        `delay the aggregated server ${backend} by ${duration(delaySeconds)} ${lasting}`,
    )
    .with(
      { type: 'backend-outage' },
      ({ backend }) => `take the aggregated server ${backend} down ${lasting}`,
    )
    .exhaustive();
}

export function etcd(store: string): string {
  return store === 'core' ? 'etcd' : `the ${store} etcd`;
}

function apiservers(servers: number | 'all' | 'rolling'): string {
  if (typeof servers === 'number') return `apiserver ${servers}`;
  return servers === 'all' ? 'all apiservers' : 'each apiserver in turn';
}

function slower(subject: string, seconds: number): string {
  return seconds > 0 ? `${subject} ${duration(seconds)} longer to fill` : '';
}
