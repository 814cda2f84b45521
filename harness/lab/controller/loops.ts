/** Sorts one process's requests into the loops that sent them, so that only true retries are compared. */
import { seconds, type Micros } from '../../../model/kernel/units.ts';
import { isWrite, type Purpose } from '../../../model/protocol.ts';
import { LEASES } from '../../config/cluster/built-in-resources.ts';
import type { FaultRun } from './fault-run.ts';
import type { Informer } from './informers.ts';
import { finishedAt, isRead, type Exchange } from './proxy/exchange.ts';

export interface Loop {
  readonly purpose: Extract<Purpose, 'informer' | 'reconcile'>;
  readonly exchanges: Exchange[];
}

/**
 * A loop has one request at a time. Where several share a subject, a request is put down to the one that
 * was free to send it first, which is the reading that is kindest to the controller. Gets, leases and
 * lists beside an open watch are no retries, and belong to no loop.
 */
export function loopsOf(exchanges: readonly Exchange[], informers: readonly Informer[]): Loop[] {
  const copies = new Map(informers.map(({ asked, copies }) => [asked.subject, copies]));
  const bySubject = new Map<string, Loop[]>();
  for (const exchange of exchanges) {
    const { verb, subject, resource } = exchange.asked;
    const informs = isRead(exchange.asked) && copies.has(subject);
    if (!informs && (verb === null || !isWrite(verb) || resource === LEASES)) continue;
    const key = `${informs ? 'read' : verb} ${subject}`;
    const loops = bySubject.get(key) ?? [];
    bySubject.set(key, loops);
    const [free] = loops
      .filter((loop) => (finishedAt(lastOf(loop)) ?? Infinity) <= exchange.at)
      .sort((one, other) => dueAt(one) - dueAt(other));
    const spare = informs && loops.length < (copies.get(subject) ?? 0);
    if (free !== undefined && !spare) free.exchanges.push(exchange);
    else if (spare || verb !== 'list')
      loops.push({ purpose: informs ? 'informer' : 'reconcile', exchanges: [exchange] });
  }
  return [...bySubject.values()].flat();
}

export function informerLoops({ exchanges, informers }: FaultRun): Exchange[][] {
  return loopsOf(exchanges, informers).flatMap((loop) =>
    loop.purpose === 'informer' ? [loop.exchanges] : [],
  );
}

function lastOf({ exchanges }: Loop): Exchange {
  return exchanges[exchanges.length - 1];
}

function dueAt(loop: Loop): Micros {
  const last = lastOf(loop);
  return (finishedAt(last) ?? last.at) + seconds(last.answer?.retryAfter ?? 0);
}
