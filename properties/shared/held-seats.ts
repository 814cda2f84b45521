import type { SeatWait } from '../../model/observations.ts';
import { count, figure } from '../../text/words.ts';
import { SHORTEST_TIMEOUT } from './faults.ts';
import type { Ledger } from './ledger.ts';
import { APISERVER, fateOf } from './wording.ts';

/**
 * Judges a request that got no seat while `held` seats of its level were taken by `holders`. They are
 * taken for the cause when they have more than `budget` of the seats in use.
 */
export function judgeHeldSeats(
  ledger: Ledger<string>,
  wait: SeatWait,
  { held, holders, budget }: { held: number; holders: string; budget: number },
): void {
  if (wait.outcome === 'started' || held === 0) return;
  // No client gives up this soon: it was stopped, which says nothing of the queue.
  if (wait.outcome === 'abandoned' && wait.waited < SHORTEST_TIMEOUT) return;
  const measured = held / wait.seatsInUse;
  if (!ledger.exceeds(measured, budget)) return;
  ledger.report(
    { at: wait.at, offender: APISERVER, measured, budget, unit: 'of the seats in use' },
    () =>
      `${fateOf(wait)}, while ${holders} held ${figure(held)} of the ${count(wait.seatsInUse, 'seat')} ` +
      `in use; the budget is ${figure(budget * 100)}%`,
  );
}
