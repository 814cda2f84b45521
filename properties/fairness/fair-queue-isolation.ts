import { MINUTE, SECOND, type Micros } from '../../model/kernel/units.ts';
import type { SeatWait } from '../../model/observations.ts';
import { count, figure } from '../../text/words.ts';
import type { Budgets } from '../budgets.ts';
import type { Handlers, Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { Faults } from '../shared/faults.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, CORE_STORE, fateOf, span } from '../shared/wording.ts';

const UNIT = 'seconds';
const SITUATIONS = ['a user within a fair share competes for seats with one who is held back'] as const;

/** Seats that a level has lent are still its own, so lending does not shrink a share. */
function fairShare({ limit, nominal, activeUsers }: SeatWait): number {
  return Math.max(limit, nominal) / Math.max(1, activeUsers);
}

function othersTakeSeats({ activeUsers, seatsInUse, userSeats, limit, nominal }: SeatWait): boolean {
  return activeUsers > 1 || seatsInUse > userSeats || limit < nominal;
}

interface Setback {
  readonly wait: SeatWait;
  /** How long it has waited; a node, over all its attempts since it was last served. */
  readonly delay: Micros;
  /** The latest wait of each client that had asked for more than a fair share of the level. */
  readonly rivals: readonly SeatWait[];
  /** Whose added load was in force: of several, one that asked for seats in the level. */
  readonly sender?: string;
}

/** A node tries again, and comes to harm only when it has gone unserved for its grace period. */
function isNode({ request: { caller } }: SeatWait): boolean {
  return caller.groups.includes('system:nodes') || caller.user.startsWith('system:node:');
}

/** The worst that befell one client in one level while it asked for less than a fair share. */
interface Fate {
  longest: Setback;
  refusal?: Setback;
}

/** Follows the bystanders of one run. */
class Bystanders {
  readonly fates = new Map<string, Fate>();
  competed = false;
  readonly on: Handlers;
  private readonly faults: Faults;
  private readonly budgets: Budgets;
  /** By level and client. */
  private readonly heavy = new Map<string, Map<string, SeatWait>>();
  /** By level: the clients that have competed in it. */
  private readonly askers = new Map<string, Set<string>>();
  /** By caller, for nodes. */
  private readonly unservedSince = new Dense<Micros>();

  constructor(budgets: Budgets) {
    this.budgets = budgets;
    this.faults = new Faults(budgets);
    this.on = {
      ...this.faults.on,
      'seat-wait': (wait) => this.note(wait),
      // Any other answer shows that it had its seats, or that flow control is not what it waits for.
      response: ({ cause, request }) =>
        cause !== 'flow-control' && this.unservedSince.delete(request.caller.id),
    };
  }

  private note(wait: SeatWait): void {
    const { level, request, server, outcome } = wait;
    const askers = this.askers.get(level) ?? new Set<string>();
    this.askers.set(level, askers.add(request.caller.client));
    const heavy = this.heavy.get(level) ?? new Map<string, SeatWait>();
    if (wait.userSeats >= fairShare(wait)) {
      this.heavy.set(level, heavy.set(request.caller.client, wait));
      return;
    }
    if (!othersTakeSeats(wait) || this.isExcused(wait)) return;
    const rivals = [...heavy.values()].filter(
      (rival) => rival.at >= request.at - MINUTE && rival.request.caller.user !== request.caller.user,
    );
    this.competed ||= rivals.some(
      (rival) =>
        rival.at >= request.at - SECOND && (rival.server === server || wait.waited > 0) && isHeldBack(rival),
    );
    const key = `${level} ${request.caller.client}`;
    const senders = rivals.length > 0 ? [] : this.faults.sendersAt(request.at);
    // With no rival in the level, the sender of a load is behind its own requests.
    if (senders.includes(request.caller.client)) return;
    const sender = senders.find((each) => askers.has(each)) ?? senders.at(0);
    const setback = { wait, rivals, delay: this.delayOf(wait), sender };
    const fate = this.fates.get(key) ?? { longest: setback };
    if (setback.delay > fate.longest.delay) fate.longest = setback;
    if (outcome !== 'started' && outcome !== 'abandoned' && !isNode(wait)) fate.refusal ??= setback;
    this.fates.set(key, fate);
  }

  private delayOf(wait: SeatWait): Micros {
    const { at, waited, request } = wait;
    // An echo is never answered, so nothing would end its time without service.
    if (!isNode(wait) || request.weight === 0) return waited;
    const { id } = request.caller;
    return at - (this.unservedSince.get(id) ?? this.unservedSince.set(id, at - waited));
  }

  /** Seats that only wait for a cache, a backend or the events store are other properties' to judge. */
  private isExcused({ request: { caller, at }, server, seatsInUse, ...held }: SeatWait): boolean {
    const { faults, budgets } = this;
    const hinders = (store: string): boolean => faults.hinders(store, server, at, budgets.fairQueueWait);
    const most = budgets.heldSeatShare * seatsInUse;
    return (
      faults.excuse(caller, server, at, budgets.fairQueueWait) ||
      hinders(CORE_STORE) ||
      held.heldForCache > most ||
      (held.heldForEvents > most && hinders(faults.storeOf('events'))) ||
      (held.heldForBackend > most &&
        [...faults.resources.values()].some(
          ({ servedBy, store }) => servedBy === 'aggregated' && hinders(store),
        ))
    );
  }
}

function isHeldBack({ waited, outcome }: SeatWait): boolean {
  return waited > 0 || outcome !== 'started';
}

function explain({ wait, delay }: Setback, rival: SeatWait | undefined): string {
  const { userSeats, activeUsers, limit, nominal } = wait;
  const lent = limit < nominal ? `; the level had lent ${nominal - limit} of its ${nominal} seats` : '';
  const earlier = delay > wait.waited ? `, after ${span(delay)} without being served` : '';
  const cause = rival
    ? `; a user of ${rival.request.caller.client} asked for ${figure(rival.userSeats)}`
    : lent;
  return (
    `${fateOf(wait)}${earlier}, although its user asked for ${count(userSeats, 'seat')} and a fair share among ` +
    `${count(activeUsers, 'user')} was ${figure(fairShare(wait))}${cause}`
  );
}

export const fairQueueIsolation: Property = {
  name: 'fair-queue-isolation',
  severity: 'must',
  statement:
    "A user who asks for less than a fair share is not refused by flow control, and does not queue for long, because of other users' load.",
  unit: UNIT,
  needs: ['seat-wait'],
  situations: SITUATIONS,
  monitor(budgets) {
    const loaded = new Bystanders(budgets);
    const unloaded = new Bystanders(budgets);
    let compared = false;
    const budgetFor = ({ wait }: Setback): Micros =>
      isNode(wait) ? budgets.nodeGracePeriod : budgets.fairQueueWait;

    /** What the added load did to a bystander or, with `before` left out, all that befell it. */
    function judge(
      ledger: Ledger<string>,
      { longest, refusal }: Fate,
      before: Fate | undefined,
      remark: string,
    ): void {
      const report = (
        setback: Setback,
        breach: { measured: number; budget: number; unit: string },
        rest: string,
      ): void => {
        for (const rival of setback.rivals.length > 0 ? setback.rivals : [undefined]) {
          const offender = rival?.request.caller.client ?? (remark ? setback.sender : undefined) ?? APISERVER;
          ledger.report({ at: setback.wait.at, offender, ...breach }, () => explain(setback, rival) + rest);
        }
      };
      const anyway: Micros = before?.longest.delay ?? 0;
      const measured = Math.max(0, longest.delay - anyway) / SECOND;
      const budget = budgetFor(longest) / SECOND;
      if (ledger.exceeds(measured, budget)) {
        const without = remark && `${remark} it waited ${span(anyway)} at most`;
        report(
          longest,
          { measured, budget, unit: UNIT },
          `${without}; the budget is ${span(budgetFor(longest))}`,
        );
      } else if (refusal) {
        report(
          refusal,
          { measured: 1, budget: 0, unit: 'refusals' },
          remark && `${remark} it was never refused`,
        );
      }
    }

    return {
      on: loaded.on,
      withoutLoad: { ...unloaded.on, healed: () => (compared = true) },
      finish() {
        const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
        if (loaded.competed) ledger.reach(SITUATIONS[0]);
        for (const [key, fate] of loaded.fates) {
          const before = unloaded.fates.get(key);
          // What befalls a bystander even without that load is the doing of the cluster's own clients.
          const anyway = before && (before.refusal || before.longest.delay > budgetFor(before.longest));
          if (compared && !anyway) judge(ledger, fate, before, '; without the added load');
          else judge(ledger, fate, undefined, '');
        }
        return ledger.finding();
      },
    };
  },
};
