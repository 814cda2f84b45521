/** A watch on a real server, as the recordings look at one. */
import type { WatchSoFar } from '../conformance/cache-lab.ts';
import type { StreamedEvent, Watch } from '../../lab/servers/client.ts';

export function objectEvents({ events }: Watch): StreamedEvent[] {
  return events.filter(({ type }) => type !== 'BOOKMARK' && type !== 'ERROR');
}

export function soFar(watch: Watch): WatchSoFar {
  return {
    events: objectEvents(watch).length,
    bookmark: watch.events.some(({ type }) => type === 'BOOKMARK'),
    watchError: watch.events.find(({ type }) => type === 'ERROR')?.object.code as number | undefined,
    stream: watch.state,
  };
}
