/** Decides which requests one fault hits, and when it has lasted long enough. */
import { SECOND, seconds, type Micros } from '../../../model/kernel/units.ts';
import { DEFAULT_BUDGETS } from '../../../properties/budgets.ts';
import { CEILING } from '../../../properties/clients/backoff-on-failure.ts';
import { AT_ONCE } from '../../../properties/shared/informer-failures.ts';
import { LEASES } from '../../config/cluster/built-in-resources.ts';
import type { Fault } from './faults.ts';
import { FIRST_BURST } from './hot-loops.ts';
import type { Informer } from './informers.ts';
import { isListing, isRead, isWork, type Asked, type Exchange } from './proxy/exchange.ts';
import type { Injection } from './proxy/relay.ts';

/** Twice what any budget allows: more would show nothing new. */
const MOST_HITS = 2 * Math.max(DEFAULT_BUDGETS.informerFailures, DEFAULT_BUDGETS.terminalAttempts);

/** The waits between these failures have not grown, and are still too few to break `backoff-on-failure`. */
function mayYetStayFlat(hits: readonly Micros[], now: Micros): boolean {
  const { flatWaits, backoffGrowth } = DEFAULT_BUDGETS;
  const waits = hits.map((hit, index) => (hits[index + 1] ?? now) - hit);
  const ended = waits.slice(0, -1).filter((wait) => wait >= AT_ONCE);
  const grown = Math.min(CEILING, backoffGrowth * Math.min(...ended));
  return ended.length < flatWaits && waits.every((wait) => wait < grown);
}

/** These writes come at a pace that would break `no-retry-storm`, and have not had the time to. */
function mayYetStorm(hits: readonly Micros[], now: Micros): boolean {
  const { informerFailures, informerFailureWindow } = DEFAULT_BUDGETS;
  const lately = hits.filter((hit) => now - hit < 2 * SECOND).length;
  const isFast = lately / (2 * SECOND) >= informerFailures / informerFailureWindow;
  return isFast && now < hits[0] + FIRST_BURST.length + informerFailureWindow + SECOND;
}

export class Injector {
  active = false;
  /** Versions below this one have expired. That outlasts the fault, as it does on a real server. */
  expiredBelow = 0;
  /** The first request of each kind that it hit. */
  readonly struck: Asked[] = [];
  private readonly hits = new Map<string, Micros[]>();
  private readonly subjects: ReadonlySet<string>;
  private readonly fault: Fault;

  constructor(fault: Fault, informers: readonly Informer[]) {
    this.fault = fault;
    const others = informers.filter(({ asked }) => asked.resource !== LEASES);
    this.subjects = new Set((others.length > 0 ? others : informers).map(({ asked }) => asked.subject));
  }

  readonly aimsAt = (asked: Asked): boolean => isRead(asked) && this.subjects.has(asked.subject);

  get wasMet(): boolean {
    return this.hits.size > 0;
  }

  /** `since` holds the exchanges from the start of the fault on. */
  intercept(asked: Asked, at: Micros, since: () => readonly Exchange[]): Injection | null {
    if (this.hasExpired(asked, since)) return { errorEvent: 410 };
    const once = this.fault.seconds === 0;
    const key = isRead(asked) ? asked.subject : `${asked.verb} ${asked.subject}`;
    const hits = this.hits.get(key) ?? [];
    if (!this.active || !this.reaches(asked) || (once && hits.length > 0)) return null;
    const injection = this.fault.inject?.(asked) ?? null;
    if (injection === null || (once && 'query' in injection)) return injection;
    if (hits.length === 0) this.struck.push(asked);
    hits.push(at);
    this.hits.set(key, hits);
    return injection;
  }

  /**
   * With `untilSlowed`, it also goes on while an informer's pace would still break the budget of
   * `terminal-errors-stop`, whose window is far longer than the fault.
   */
  hasRunItsCourse(at: Micros, untilSlowed: boolean): boolean {
    const series = [...this.hits.values()];
    if (series.some((hits) => hits.length >= MOST_HITS)) return true;
    if (at < Math.min(...series.map(([first]) => first)) + seconds(this.fault.seconds)) return false;
    if (this.fault.hits === 'writes' && series.some((hits) => mayYetStorm(hits, at))) return false;
    const judgesBackoff = this.fault.bearsOn.includes('backoff-on-failure');
    if (judgesBackoff && series.some((hits) => mayYetStayFlat(hits, at))) return false;
    if (!untilSlowed) return true;
    const { terminalAttempts, terminalWindow } = DEFAULT_BUDGETS;
    const projected = (hits: readonly Micros[]): number => {
      const [previous, last = previous] = hits.slice(-2);
      const left = Math.max(0, hits[0] + terminalWindow - at);
      return hits.length + Math.ceil(left / Math.max(last - previous, at - last, 1));
    };
    return (
      series.some((hits) => hits.length > terminalAttempts) ||
      series.every((hits) => projected(hits) <= terminalAttempts)
    );
  }

  readonly wouldHit = (asked: Asked): boolean => this.reaches(asked) && Boolean(this.fault.inject?.(asked));

  /** Losing its lease would end a leader and hide all else, so leases are spared. */
  private reaches(asked: Asked): boolean {
    const { hits } = this.fault;
    if (hits === 'writes') return isWork(asked);
    if (hits === 'all') return asked.resource !== LEASES;
    return this.aimsAt(asked) && (hits === 'reads' || isListing(asked) === (hits === 'lists'));
  }

  private hasExpired(asked: Asked, since: () => readonly Exchange[]): boolean {
    const { resourceVersion, subject } = asked;
    const isOld = resourceVersion > 0 && resourceVersion < this.expiredBelow;
    if (!isOld || !this.aimsAt(asked) || isListing(asked)) return false;
    // The cache of a quiet resource lists at an old version, and a watch from that one has to work.
    const listed = since()
      .filter((exchange) => exchange.asked.subject === subject && isListing(exchange.asked))
      .map(({ answer, events }) => answer?.revision || (events.find(({ synced }) => synced)?.revision ?? 0));
    return !listed.some((revision) => revision > 0 && revision <= resourceVersion);
  }
}
