import { MINUTE, SECOND, type Micros } from '../../model/kernel/units.ts';
import type { SeatWait } from '../../model/observations.ts';
import { succeeded } from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { cutsOff, Faults, storeHit, type Fault } from '../shared/faults.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, CORE_STORE, counted, fateOf, figure, span } from '../shared/wording.ts';

const SITUATIONS = [
  'a user within a fair share has to wait for a seat',
  'others are served while a user over a fair share is held back',
] as const;
const [LIGHT_USER_WAITS, HEAVY_USER_HELD] = SITUATIONS;

/** Seats that a level has lent are still its own, so lending does not shrink a share. */
function fairShare({ limit, nominal, activeUsers }: SeatWait): number {
  return Math.max(limit, nominal) / Math.max(1, activeUsers);
}

function othersTakeSeats({ activeUsers, seatsInUse, userSeats, limit, nominal }: SeatWait): boolean {
  return activeUsers > 1 || seatsInUse > userSeats || limit < nominal;
}

export const fairQueueIsolation: Property = {
  name: 'fair-queue-isolation',
  severity: 'must',
  statement:
    "A user who asks for less than a fair share is not refused by flow control, and does not queue for long, because of other users' load.",
  needs: ['seat-wait'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const faults = new Faults(budgets);
    /** By level and client, the latest wait of a user who asked for more than a fair share. */
    const heavy = new Map<string, Map<string, SeatWait>>();
    let heldBack = { user: '', until: -Infinity as Micros };

    /** An outage also touches a request by hanging those that hold its level's seats. */
    function touches(fault: Fault, wait: SeatWait): boolean {
      const { request, server, heldForBackend, heldForEvents } = wait;
      return (
        faults.touches(fault, request.caller, server) ||
        cutsOff(fault, server, CORE_STORE) ||
        (heldForEvents > 0 && storeHit(fault) === faults.storeOf('events')) ||
        (heldForBackend > 0 && 'backend' in fault)
      );
    }

    function report(wait: SeatWait, measured: number, budget: number, unit: string): void {
      const { at, level, userSeats, activeUsers, limit, nominal, request } = wait;
      const rivals = [...(heavy.get(level)?.values() ?? [])].filter(
        (rival) => rival.at >= request.at - MINUTE && rival.request.caller.user !== request.caller.user,
      );
      for (const rival of rivals.length > 0 ? rivals : [undefined]) {
        const offender = rival?.request.caller.client ?? APISERVER;
        ledger.report({ at, offender, measured, budget, unit }, () => {
          const lent =
            limit < nominal ? `; the level had lent ${nominal - limit} of its ${nominal} seats` : '';
          const cause =
            rival === undefined ? lent : `; a user of ${offender} asked for ${figure(rival.userSeats)}`;
          const allowed = budget > 0 ? `; the budget is ${span(budgets.fairQueueWait)}` : '';
          return (
            `${fateOf(wait)}, although its user asked for ${counted(userSeats, 'seat')} and a fair share among ` +
            `${counted(activeUsers, 'user')} was ${figure(fairShare(wait))}${cause}${allowed}`
          );
        });
      }
    }

    return {
      on: {
        ...faults.on,
        'seat-wait'(wait) {
          const { at, level, outcome, waited, request } = wait;
          if (wait.userSeats >= fairShare(wait)) {
            heavy.set(
              level,
              (heavy.get(level) ?? new Map<string, SeatWait>()).set(request.caller.client, wait),
            );
            if (!faults.any(at, (fault) => touches(fault, wait)))
              heldBack = { user: request.caller.user, until: at + SECOND };
            return;
          }
          if (!othersTakeSeats(wait) || faults.any(request.at, (fault) => touches(fault, wait))) return;
          ledger.reach(LIGHT_USER_WAITS);
          const [measured, budget] = [waited / SECOND, budgets.fairQueueWait / SECOND];
          if (ledger.exceeds(measured, budget)) report(wait, measured, budget, 'seconds');
          else if (outcome !== 'started' && outcome !== 'abandoned') report(wait, 1, 0, 'refusals');
        },
        response(reply) {
          if (reply.at > heldBack.until || reply.request.caller.user === heldBack.user || !succeeded(reply))
            return;
          ledger.reach(HEAVY_USER_HELD);
          ledger.exceeds(0, budgets.fairQueueWait);
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
