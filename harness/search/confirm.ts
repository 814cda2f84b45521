/** The fast simulation only screens. What it finds, and what it nearly finds, the exact one decides. */
import type { Finding, Property } from '../../properties/property.ts';
import { serversStayUp } from '../../properties/recovery/servers-stay-up.ts';
import { showsAll, type Charge, type Outcome } from './simulate.ts';

/** The share of a budget, or of a server's memory, from which the two simulations may come to differ. */
const NEAR = 0.9;
/** A figure that both give alike, such as etcd's size, follows from the file alone. */
const ALIKE = 0.001;

function offendersOf({ violations }: Finding): string[] {
  return [...new Set(violations.map(({ offender }) => offender))].sort();
}

/** Is given the runs of one search, in their order. */
export class Confirmations {
  /** By property: the offenders that an exact run has shown. */
  private readonly shown: Set<string>[];
  /** By property: the closest figure that an exact run has given alike. */
  private readonly settled: number[];

  /** The violations of a property that `isKnown` need no confirming. */
  constructor(
    private readonly properties: readonly Property[],
    private readonly isKnown: (property: Property) => boolean = () => false,
  ) {
    this.shown = properties.map(() => new Set());
    this.settled = properties.map(() => 0);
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
    if (!showsAll(this.newCharges(fast), this.properties, findings)) return false;
    fast.findings.forEach((finding, index) =>
      offendersOf(finding).forEach((offender) => this.shown[index].add(offender)),
    );
    return true;
  }

  /** Where the two agree the fast figures stand, since another shard may have no reason to confirm this run. */
  decide(fast: Outcome, exact: Outcome): Outcome {
    const findings = exact.findings.map((finding, index) => {
      for (const offender of offendersOf(finding)) this.shown[index].add(offender);
      const closeness = this.closenessOf(exact, index);
      if (Math.abs(closeness - this.closenessOf(fast, index)) <= ALIKE)
        this.settled[index] = Math.max(this.settled[index], closeness);
      const agrees = offendersOf(finding).join() === offendersOf(fast.findings[index]).join();
      return agrees && fast.ended === exact.ended ? fast.findings[index] : finding;
    });
    return { ...exact, findings, events: fast.events, now: fast.now };
  }

  private newCharges({ findings }: Outcome): Charge[] {
    return this.properties.flatMap((property, index) =>
      offendersOf(findings[index])
        .filter((offender) => !this.isKnown(property) && !this.shown[index].has(offender))
        .map((offender) => ({ property: property.name, offender })),
    );
  }

  private isNear(fast: Outcome): boolean {
    return this.properties.some((property, index) => {
      if (this.isKnown(property) || this.shown[index].size > 0 || fast.findings[index].violations.length > 0)
        return false;
      const closeness = this.closenessOf(fast, index);
      return closeness >= NEAR && closeness > this.settled[index] + ALIKE;
    });
  }

  private closenessOf({ findings, fullestMemory }: Outcome, index: number): number {
    return this.properties[index] === serversStayUp ? fullestMemory : (findings[index].closeness ?? 0);
  }
}
