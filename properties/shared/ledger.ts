import type { Finding, Violation } from '../property.ts';

type Breach = Omit<Violation, 'reason'>;

/** What one monitor has found so far. Reasons are worded only when the finding is asked for. */
export class Ledger<Situation extends string> {
  private reached = new Set<Situation>();
  private worst = new Map<string, { breach: Breach; explain: () => string }>();
  private budgetUsed: number | undefined;
  private closeness = 0;
  private firstAt = Infinity;
  private readonly unit: string | undefined;

  /** `unit` is the one in which the property states how much of its budget was used. */
  constructor(unit?: string) {
    this.unit = unit;
  }

  /** Notes a situation in which the property could have failed. Any one of them exercises it. */
  reach(situation: Situation): void {
    this.reached.add(situation);
  }

  /** Notes how near a measurement came to its budget, and tells whether it went past it. */
  exceeds(measured: number, budget: number, unit = this.unit): boolean {
    const used = shareUsed({ measured, budget });
    if (used > this.closeness) this.closeness = used;
    const counts = unit !== undefined && unit === this.unit && budget > 0;
    if (counts && (this.budgetUsed === undefined || used > this.budgetUsed)) this.budgetUsed = used;
    return measured > budget;
  }

  /** Keeps each offender's worst breach of each check, and of equal ones the first. */
  report(breach: Breach, explain: () => string): void {
    this.exceeds(breach.measured, breach.budget, breach.unit);
    this.firstAt = Math.min(this.firstAt, breach.at);
    const key = breach.check === undefined ? breach.offender : `${breach.check} ${breach.offender}`;
    const known = this.worst.get(key);
    if (known === undefined || shareUsed(breach) > shareUsed(known.breach)) {
      this.worst.set(key, { breach, explain });
    }
  }

  /** For judging what is still open, so that asking in mid-run leaves no trace. */
  copy(): Ledger<Situation> {
    const copy = new Ledger<Situation>(this.unit);
    copy.reached = new Set(this.reached);
    copy.worst = new Map(this.worst);
    copy.budgetUsed = this.budgetUsed;
    copy.closeness = this.closeness;
    copy.firstAt = this.firstAt;
    return copy;
  }

  finding(): Finding {
    const violations = [...this.worst.values()]
      .map(({ breach, explain }) => ({ ...breach, reason: explain() }))
      .sort((first, second) => shareUsed(second) - shareUsed(first));
    const exercised = this.reached.size > 0 || violations.length > 0;
    const budgetUsed = exercised ? this.budgetUsed : undefined;
    const since =
      violations.length > 0 && violations.every(({ at }) => at > this.firstAt) ? this.firstAt : undefined;
    return {
      exercised,
      violations,
      since,
      budgetUsed,
      closeness: this.closeness,
      reached: [...this.reached],
    };
  }
}

/** Above 1 exactly when the budget is broken, and finite even when nothing at all is allowed. */
function shareUsed({ measured, budget }: Pick<Breach, 'measured' | 'budget'>): number {
  if (budget > 0) return measured / budget;
  return measured > 0 ? 1 + measured : 0;
}
