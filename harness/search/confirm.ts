/** The fast simulation only screens. What it finds, and what it nearly finds, the exact one decides. */
import { NOT_EXERCISED } from '../../properties/judge.ts';
import type { Finding, Property } from '../../properties/property.ts';
import { serversStayUp } from '../../properties/recovery/servers-stay-up.ts';
import { showsAll, type Charge, type Outcome } from './simulate.ts';

/** The share of a budget, or of a server's memory, from which the two simulations may come to differ. */
const NEAR = 0.9;
/** A figure that both give alike, such as etcd's size, follows from the file alone. */
const ALIKE = 0.001;

/** Where the answer does not turn on it, a charge that the exact simulation has not borne out so often is dropped. */
const MOST_REFUTED = 2;

function offendersOf({ violations }: Finding): string[] {
  return [...new Set(violations.map(({ offender }) => offender))].sort();
}

/** Is given the runs of one search, in their order. */
export class Confirmations {
  /** By property: the offenders that an exact run has shown. */
  private readonly shown: Set<string>[];
  /** By property: the closest figure that an exact run has given alike. */
  private readonly settled: number[];
  /** By property: the collapses in which only the fast simulation violated it. */
  private readonly refutedInCollapses: number[];
  /** By property and offender: the repeated runs in which the fast simulation blamed it. It counts until one is `shown`. */
  private readonly refuted: Map<string, number>[];

  /** The violations of a property that `isKnown` need no confirming. An answer that `mayPass` in spite of a violation gets no shortcut. */
  constructor(
    private readonly properties: readonly Property[],
    private readonly isKnown: (property: Property) => boolean = () => false,
    private readonly mayPass = false,
  ) {
    this.shown = properties.map(() => new Set());
    this.settled = properties.map(() => 0);
    this.refutedInCollapses = properties.map(() => 0);
    this.refuted = properties.map(() => new Map<string, number>());
  }

  isInDoubt(fast: Outcome): boolean {
    if (!fast.isApproximate || fast.ended === 'stopped') return false;
    return this.isNear(fast) || this.newCharges(fast).length > 0;
  }

  /** Of a run in doubt: what an exact one may stop at. A near miss needs all of it. */
  enoughFor(fast: Outcome): Charge[] | undefined {
    return this.isNear(fast) ? undefined : this.newCharges(fast);
  }

  /** Whether an exact run that stopped early has shown what the fast one did. */
  bearsOut(fast: Outcome, { findings }: Outcome): boolean {
    const charges = this.newCharges(fast);
    if (!showsAll(charges, this.properties, findings)) return false;
    for (const { property, offender } of charges)
      this.shown[this.properties.findIndex(({ name }) => name === property)].add(offender);
    return true;
  }

  /** A run that is not repeated. What a collapse leaves in doubt neither holds nor fails there. */
  vouchedFor(fast: Outcome): Outcome {
    const isCollapse = this.isCollapse(fast);
    const findings = fast.findings.map((finding, index) => {
      const isInDoubt = finding.violations.length > 0 || this.closenessOf(fast, index) >= NEAR;
      if (isCollapse && isInDoubt && this.isOpen(index)) return NOT_EXERCISED;
      const violations = finding.violations.filter(({ offender }) => !this.isDropped(index, offender));
      return violations.length < finding.violations.length ? { ...finding, violations } : finding;
    });
    return { ...fast, findings };
  }

  /** Where the two agree the fast figures stand, since another shard may have no reason to confirm this run. */
  decide(fast: Outcome, exact: Outcome): Outcome {
    const isCollapse = this.isCollapse(fast);
    const findings = exact.findings.map((finding, index) => {
      if (isCollapse && finding.violations.length === 0 && fast.findings[index].violations.length > 0)
        this.refutedInCollapses[index]++;
      for (const offender of offendersOf(finding)) this.shown[index].add(offender);
      for (const offender of offendersOf(fast.findings[index]))
        this.refuted[index].set(offender, (this.refuted[index].get(offender) ?? 0) + 1);
      const closeness = this.closenessOf(exact, index);
      if (Math.abs(closeness - this.closenessOf(fast, index)) <= ALIKE)
        this.settled[index] = Math.max(this.settled[index], closeness);
      const agrees = offendersOf(finding).join() === offendersOf(fast.findings[index]).join();
      return agrees && fast.ended === exact.ended ? fast.findings[index] : finding;
    });
    return { ...exact, findings, events: fast.events, now: fast.now };
  }

  /**
   * Load kills the servers, as an exact run has shown before. The answer is settled, every client suffers, and no
   * run costs more to repeat. So only a property that is new to the verdicts is worth one.
   */
  private isCollapse({ findings, isApproximate }: Outcome): boolean {
    const index = this.properties.indexOf(serversStayUp);
    return (
      isApproximate &&
      !this.mayPass &&
      index >= 0 &&
      findings[index].violations.length > 0 &&
      !this.isOpen(index)
    );
  }

  private isOpen(index: number): boolean {
    return this.shown[index].size === 0 && !this.isKnown(this.properties[index]);
  }

  /** One more name under a property that is violated anyway. */
  private isDropped(index: number, offender: string): boolean {
    const shown = this.shown[index];
    const isRefuted = !shown.has(offender) && (this.refuted[index].get(offender) ?? 0) >= MOST_REFUTED;
    return isRefuted && shown.size > 0 && !this.mayPass;
  }

  private newCharges(fast: Outcome): Charge[] {
    const isCollapse = this.isCollapse(fast);
    return this.properties.flatMap((property, index) => {
      const isWorthIt = isCollapse
        ? this.isOpen(index) && this.refutedInCollapses[index] < MOST_REFUTED
        : !this.isKnown(property);
      return offendersOf(fast.findings[index])
        .filter(
          (offender) => isWorthIt && !this.shown[index].has(offender) && !this.isDropped(index, offender),
        )
        .map((offender) => ({ property: property.name, offender }));
    });
  }

  private isNear(fast: Outcome): boolean {
    if (this.isCollapse(fast)) return false;
    return fast.findings.some(({ violations }, index) => {
      const closeness = this.closenessOf(fast, index);
      return (
        this.isOpen(index) &&
        violations.length === 0 &&
        closeness >= NEAR &&
        closeness > this.settled[index] + ALIKE
      );
    });
  }

  private closenessOf({ findings, fullestMemory }: Outcome, index: number): number {
    return this.properties[index] === serversStayUp ? fullestMemory : (findings[index].closeness ?? 0);
  }
}
