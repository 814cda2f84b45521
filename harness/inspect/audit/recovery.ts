/** What the evidence shows of the servers' recovery, as observations counted from the audit log's start. */
import { MINUTE, SECOND } from '../../../model/kernel/units.ts';
import type { CacheSeen, Observation, ResourceSeen } from '../../../model/observations.ts';
import { BUILT_IN_RESOURCES } from '../../config/cluster/built-in-resources.ts';
import type { ServerLog } from './server-log.ts';
import type { Recording } from './streams.ts';
import { answeredAt, CAUSES, CONTINUES, isOpenedWatch } from './table.ts';

/** Less of the log before a restart than this gives no steady rate to compare with. */
const SHORTEST_CALM = MINUTE;
const WARMING = CAUSES.findIndex(([cause]) => cause === 'cache-warming');

export interface Recovery {
  readonly observations: Observation[];
  /** Those that are good enough for a timeline, but not for a verdict. */
  readonly guesses: ReadonlySet<Observation>;
}

export function recoveryOf(recording: Recording, order: Uint32Array, logs: readonly ServerLog[]): Recovery {
  const { from, to } = recording;
  const guesses = new Set<Observation>();
  const seen = logs.flatMap(({ events, guesses: own }) => {
    // A start that was over before the audit log began is not this drill's.
    const downs = events.filter((event) => event.state === 'down').map(({ at }) => at);
    const lastEarlier = Math.max(-Infinity, ...downs.filter((at) => at <= from));
    const firstLater = Math.min(Infinity, ...downs.filter((at) => at > from));
    const reachesIn = events.some(
      ({ at, state }) => at >= from && at < firstLater && state !== 'fill-failed',
    );
    const begin = reachesIn ? Math.min(from, Math.max(lastEarlier, downs.at(0) ?? from)) : from;
    return events
      .filter(({ at }) => at >= begin && at <= to)
      .sort((a, b) => a.at - b.at)
      .map((event) => {
        const moved = { ...event, at: Math.max(0, event.at - from) };
        if (own.has(event)) guesses.add(moved);
        return moved;
      });
  });
  const caches = new Set(seen.flatMap((event) => (event.kind === 'cache' ? event.resource : [])));
  const declared = [...caches].map((resource): ResourceSeen => {
    const servedBy = BUILT_IN_RESOURCES.has(resource) ? 'built-in' : 'crd';
    return { kind: 'resource', at: 0, resource, servedBy, cached: true, store: 'core' };
  });
  const inferred = caches.size === 0 ? warmUps(recording, order) : [];
  for (const event of inferred) guesses.add(event);
  return {
    observations: [...declared, ...seen, ...inferred, ...healing(recording, order, [...seen, ...inferred])],
    guesses,
  };
}

/** Without a server's log: a cache is cold from its first refusal until a watch opens after its last. */
function warmUps({ table, streams, from }: Recording, order: Uint32Array): CacheSeen[] {
  const events: CacheSeen[] = [];
  const latest = new Map<string, { refusedAt: number; warm?: CacheSeen }>();
  const event = (row: number, resource: string, state: CacheSeen['state']): CacheSeen => ({
    kind: 'cache',
    at: answeredAt(table, row) - from,
    server: 0,
    resource,
    state,
  });
  for (const row of order) {
    const isRefusal = table.cause[row] === WARMING;
    if (!isRefusal && !isOpenedWatch(table, row)) continue;
    const { resource } = streams[table.stream[row]];
    const spell = latest.get(resource);
    if (!isRefusal) {
      if (spell) spell.warm ??= event(row, resource, 'warm');
      continue;
    }
    // One server may be warm while another still refuses.
    const isNewSpell = !spell || (spell.warm && table.at[row] - spell.refusedAt > MINUTE);
    if (isNewSpell) events.push(...(spell?.warm ? [spell.warm] : []), event(row, resource, 'cold'));
    latest.set(resource, { refusedAt: table.at[row] });
  }
  return [...events, ...[...latest.values()].flatMap(({ warm }) => warm ?? [])];
}

/** The fleet's rate before a restart, and the moment from which it has to return to that. */
function healing(
  { table, from }: Recording,
  order: Uint32Array,
  events: readonly Observation[],
): Observation[] {
  const downAt = events.reduce(
    (first, event) => (event.kind === 'server' ? Math.min(first, event.at) : first),
    Infinity,
  );
  const healedAt = events.reduce((last, { at }) => Math.max(last, at), 0);
  if (downAt === Infinity) return [];
  const healed: Observation = { kind: 'healed', at: healedAt };
  if (downAt < SHORTEST_CALM) return [healed];
  const calm = order.reduce(
    (sum, row) =>
      sum + Number(table.at[row] >= from && table.at[row] < from + downAt && !(table.flags[row] & CONTINUES)),
    0,
  );
  return [{ kind: 'steady-rate', at: 0, requestsPerSecond: (calm * SECOND) / downAt }, healed];
}
