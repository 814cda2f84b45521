/** The fast simulation only screens. What it finds, and what it nearly finds, the exact one decides. */
import type { Finding, Property } from '../../properties/property.ts';
import { serversStayUp } from '../../properties/recovery/servers-stay-up.ts';
import { showsAll, type Charge, type Outcome } from './simulate.ts';

/** The share of a budget, or of a server's memory, from which the two simulations may come to differ. */
const NEAR = 0.9;
/** A figure that both give alike, such as etcd's size, follows from the file alone. */
const ALIKE = 0.001;

/** In a collapse, a violation that the exact simulation has not borne out so often is not tried again. */
const MOST_REFUTED = 2;
const NOT_JUDGED: Finding = { exercised: false, violations: [] };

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
  private readonly refuted: number[];

  /** The violations of a property that `isKnown` need no confirming. A cluster that `acceptsSome` may pass in spite of a collapse. */
  constructor(
    private readonly properties: readonly Property[],
    private readonly isKnown: (property: Property) => boolean = () => false,
    private readonly acceptsSome = false,
  ) {
    this.shown = properties.map(() => new Set());
    this.settled = properties.map(() => 0);
    this.refuted = properties.map(() => 0);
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
    if (!this.isCollapse(fast)) return fast;
    const findings = fast.findings.map((finding, index) =>
      this.isOpen(index) && (finding.violations.length > 0 || this.closenessOf(fast, index) >= NEAR)
        ? NOT_JUDGED
        : finding,
    );
    return { ...fast, findings };
  }

  /** Where the two agree the fast figures stand, since another shard may have no reason to confirm this run. */
  decide(fast: Outcome, exact: Outcome): Outcome {
    const isCollapse = this.isCollapse(fast);
    const findings = exact.findings.map((finding, index) => {
      if (isCollapse && finding.violations.length === 0 && fast.findings[index].violations.length > 0)
        this.refuted[index]++;
      for (const offender of offendersOf(finding)) this.shown[index].add(offender);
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
      !this.acceptsSome &&
      index >= 0 &&
      findings[index].violations.length > 0 &&
      !this.isOpen(index)
    );
  }

  private isOpen(index: number): boolean {
    return this.shown[index].size === 0 && !this.isKnown(this.properties[index]);
  }

  private newCharges(fast: Outcome): Charge[] {
    const isCollapse = this.isCollapse(fast);
    return this.properties.flatMap((property, index) => {
      const isWorthIt = isCollapse
        ? this.isOpen(index) && this.refuted[index] < MOST_REFUTED
        : !this.isKnown(property);
      return offendersOf(fast.findings[index])
        .filter((offender) => isWorthIt && !this.shown[index].has(offender))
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
