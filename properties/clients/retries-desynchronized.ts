import { MILLISECOND, SECOND, type Micros } from '../../model/kernel/units.ts';
import { figure } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { AT_ONCE, isFailedReply, isFailedWatch, type Failure } from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { Restarts } from '../shared/restarts.ts';
import { failureOf, span } from '../shared/wording.ts';

const UNIT = 'of the pairs';
const SITUATIONS = ['informers that failed together try again'] as const;

const FAILED_TOGETHER = 100 * MILLISECOND;
/** Two waits are alike within this much noise and this share of their length. */
const NOISE = 10 * MILLISECOND;
const ALIKE = 0.02;
/**
 * Jittered waits are alike in one pair of twelve at most. That more than three quarters of twenty pairs are,
 * or every one of five, is then too unlikely to be chance.
 */
const BATCH = 20;
const SMALLEST_BATCH = 5;

/** Pairs are batched as they fail. Taken as they return, the first to return would always look alike. */
interface Batch {
  readonly client: string;
  pairs: number;
  returned: number;
  alike: number;
  example: Retry | null;
}

/** One failure. It is paired with the client's failure before it, and with the one after. */
interface Retry {
  readonly failure: Failure;
  wait: Micros | null;
  pairs: { readonly other: Retry; readonly batch: Batch }[];
}

/** The wait that the server set, or that client-go's HTTP layer keeps as if it had. 0 if there is none. */
function dictatedWait(failure: Failure): Micros {
  if (failure.kind !== 'response') return 0;
  return (failure.cause === 'reset' ? 1 : failure.retryAfter) * SECOND;
}

/** Keeping to a dictated wait harms no one. One of over twice its length is the client's own choice. */
function isOwnWait(failure: Failure, wait: Micros): boolean {
  return wait > 2 * dictatedWait(failure);
}

/** Over the waits that `counts` picks. */
export const desynchronized = (counts: (failure: Failure, wait: Micros) => boolean): Property => ({
  name: 'retries-desynchronized',
  severity: 'should',
  statement: "Clients, or one client's informers, that failed together do not come back together.",
  unit: UNIT,
  needs: ['request', 'response'],
  situations: SITUATIONS,
  monitor({ synchronizedShare: budget }) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
    const restarts = new Restarts();
    const waiting = new Dense<Retry>();
    const clients = new Map<string, { latest: Retry; batch: Batch }>();
    const newBatch = (client: string): Batch => ({ client, pairs: 0, returned: 0, alike: 0, example: null });

    function fail(failure: Failure): void {
      const { id, client } = failure.request.caller;
      const retry = waiting.set(id, { failure, wait: null, pairs: [] });
      // Apart, so that waits which do not count leave no holes in a batch of those that do.
      const key = dictatedWait(failure) > 0 ? `${client} told to wait` : client;
      const known = clients.get(key);
      if (known === undefined) return void clients.set(key, { latest: retry, batch: newBatch(client) });
      const { latest: other } = known;
      known.latest = retry;
      if (other.wait !== null || failure.at - other.failure.at > FAILED_TOGETHER) return;
      if (known.batch.pairs === BATCH) known.batch = newBatch(client);
      known.batch.pairs++;
      retry.pairs.push({ other, batch: known.batch });
      other.pairs.push({ other: retry, batch: known.batch });
    }

    function judge(into: typeof ledger, batch: Batch, outOf: number): void {
      const { client, alike, example, pairs } = batch;
      if (!into.exceeds(alike / outOf, budget) || example === null) return;
      const { failure } = example;
      const wait = example.wait ?? 0;
      const header = failure.kind === 'response' && failure.retryAfter > 0 ? ' and Retry-After' : '';
      into.report(
        { at: failure.at + wait, offender: client, measured: alike / outOf, budget, unit: UNIT },
        () =>
          `informers of ${client} that failed together at ${span(failure.at)}, with ${failureOf(failure)}${header}, ` +
          `came back together ${span(wait)} later: ${alike} of ${pairs} pairs waited equally long, so the wait has ` +
          `no jitter; the budget is ${figure(budget * 100)}%`,
      );
    }

    return {
      on: {
        process: restarts.note,
        response: (reply) => isFailedReply(reply) && fail(reply),
        'watch-end': (end) => isFailedWatch(end) && fail(end),
        request({ at, caller }) {
          const retry = caller.purpose === 'informer' ? waiting.get(caller.id) : undefined;
          if (retry === undefined) return;
          waiting.delete(caller.id);
          // Neither a restart nor an attempt that follows at once has a wait to compare.
          const waited = restarts.since(caller, retry.failure.at) ? 0 : at - retry.failure.at;
          const wait = (retry.wait = counts(retry.failure, waited) ? waited : 0);
          for (const { other, batch } of retry.pairs) {
            if (other.wait === null) continue;
            if (Math.min(wait, other.wait) < AT_ONCE) {
              batch.pairs--;
              continue;
            }
            if (++batch.returned >= SMALLEST_BATCH) ledger.reach(SITUATIONS[0]);
            if (Math.abs(wait - other.wait) > NOISE + ALIKE * wait) continue;
            batch.alike++;
            batch.example = retry;
            judge(ledger, batch, BATCH);
          }
          retry.pairs = [];
        },
      },
      finish() {
        const final = ledger.copy();
        for (const { batch } of clients.values()) {
          if (batch.pairs >= SMALLEST_BATCH && batch.alike === batch.pairs) judge(final, batch, batch.pairs);
        }
        return final.finding();
      },
    };
  },
});

export const retriesDesynchronized = desynchronized(isOwnWait);
