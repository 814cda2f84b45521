/** Plays scenarios side by side, each beside the same changes without faults, and judges them. */
import { SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { Bench } from './bench.ts';
import type { Benches } from './benches.ts';
import { runScenario, type FaultRun, type Outcome, type Played, type Playing } from './fault-run.ts';
import { CONVERGENCE } from './faults.ts';
import type { Survey } from './healthy-run.ts';
import { shrink } from './shrink.ts';
import { defectsOf, isComparative, type Expected } from './state/defects.ts';
import { faultsIn, isChange, printSteps, type Change, type Step } from './steps.ts';
import { violatedIn, type JudgedRun } from './verdicts.ts';

export interface Judging {
  judge(run: FaultRun): JudgedRun;
  /** Whether the property is asked for, and no violation has settled it yet. */
  isOpen(property: string): boolean;
  /** Is told of each run without faults that broke a property. */
  onFaultless(run: JudgedRun): void;
}

interface Reference {
  readonly expected: Expected | null;
  /** The run that failed, or else the one that went step by step. */
  readonly run: JudgedRun;
}

/** Once convergence is settled, or a failure only has to be seen again. */
const SHORT_PATIENCE = 15 * SECOND;

/** Something other than the fault kept the run from showing anything. */
export function wasSpoiled({ outcome }: FaultRun): boolean {
  return outcome === 'no-start' || outcome === 'excused' || outcome === 'starved';
}

/** A violation stands however busy the machine was. */
export function showsNothing(run: JudgedRun): boolean {
  return wasSpoiled(run) && violatedIn(run).length === 0;
}

export class Player {
  private readonly references = new Map<string, Promise<Reference>>();

  constructor(
    private readonly benches: Benches,
    private readonly survey: Survey,
    private readonly judging: Judging,
  ) {}

  play(steps: readonly Step[]): Promise<JudgedRun> {
    const patience = (): Micros => (this.judging.isOpen(CONVERGENCE) ? Infinity : SHORT_PATIENCE);
    return this.beside(steps, async (bench, expected) =>
      this.confirmed(bench, await this.run(bench, steps, { expected, patience }), await expected),
    );
  }

  /** The shortest run that breaks the property in the same way. */
  shrink(failed: JudgedRun, property: string): Promise<JudgedRun> {
    const signs = (run: JudgedRun): string[] =>
      (run.findings.get(property)?.violations ?? []).map(({ check }) =>
        property === CONVERGENCE ? `${run.outcome} ${check}` : `${check}`,
      );
    // A watch may take its whole backoff to come back. Wrong objects are known by now to stay wrong.
    const hasty = property === CONVERGENCE;
    const patience = (outcome: Outcome): Micros =>
      hasty && outcome === 'stalled' ? Infinity : SHORT_PATIENCE;
    return shrink(failed, async (steps) => {
      const run = await this.beside(steps, async (bench, expected) => {
        const played = await this.run(bench, steps, { expected, patience, hasty, judgesPace: () => true });
        return played.run;
      });
      return signs(run).some((sign) => signs(failed).includes(sign)) ? run : undefined;
    });
  }

  /** The reference takes its turn first, so a run that waits for it cannot hold it up. */
  private async beside(
    steps: readonly Step[],
    play: (bench: Bench, expected: Promise<Reference['expected']>) => Promise<FaultRun>,
  ): Promise<JudgedRun> {
    const changes = steps.filter(isChange);
    const reference =
      this.references.get(printSteps(changes)) ??
      this.benches.use((bench) => this.withoutFaults(bench, changes));
    this.references.set(printSteps(changes), reference);
    if (faultsIn(steps).length === 0) return (await reference).run;
    const expected = reference.then(
      (known) => known.expected,
      () => null,
    );
    const run = await this.benches.use((bench) => play(bench, expected));
    await reference;
    return this.judging.judge(run);
  }

  private async withoutFaults(bench: Bench, changes: readonly Change[]): Promise<Reference> {
    const fresh = await this.run(bench, changes, { fresh: true });
    const { restless } = fresh.run;
    const alone = fresh.objects && { fresh: fresh.objects, stepwise: [], restless };
    const stepwise = await this.run(bench, changes, { expected: Promise.resolve(alone) });
    const runs = [stepwise, fresh].map(({ run }) => this.judging.judge(run));
    const failed = runs.find((run) => violatedIn(run).length > 0);
    if (failed !== undefined) this.judging.onFaultless(failed);
    const expected = alone &&
      stepwise.objects && {
        ...alone,
        stepwise: [stepwise.objects],
        restless: restless || stepwise.run.restless,
      };
    return { expected, run: failed ?? runs[0] };
  }

  /** Objects may differ only because the run was longer, or in another lab. A like run without faults tells. */
  private async confirmed(
    bench: Bench,
    { run, objects }: Played,
    expected: Expected | null,
  ): Promise<FaultRun> {
    if (run.outcome !== 'diverged' || objects === null || expected === null) return run;
    const certain = run.defects.filter((defect) => !isComparative(defect));
    if (certain.length > 0) return { ...run, defects: certain };
    const control = await this.run(bench, run.steps.filter(isChange), { lasts: run.endedAt - run.startedAt });
    if (control.objects === null) return { ...run, outcome: 'undecided', defects: [] };
    expected.stepwise.push(control.objects);
    const defects = defectsOf(objects, expected, bench.test.ignoreField);
    if (defects.length > 0) return { ...run, defects };
    if (bench.test.converged === undefined) return { ...run, outcome: 'converged', defects };
    // The user's check is asked only once the objects are right.
    return (await this.run(bench, run.steps, { expected: Promise.resolve(expected) })).run;
  }

  private async run(bench: Bench, steps: readonly Step[], options: Partial<Playing>): Promise<Played> {
    const playing = { judgesPace: () => this.judging.isOpen('terminal-errors-stop'), ...options };
    const played = await runScenario(bench, this.survey, steps, playing);
    return showsNothing(this.judging.judge(played.run))
      ? runScenario(bench, this.survey, steps, playing)
      : played;
  }
}
