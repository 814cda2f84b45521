/** The scenarios of one test: each fault with the usual changes, a replaced object, and then drawn sequences of both. */
import fc from 'fast-check';
import { InputError } from '../../io/input-error.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import { DEFAULT_SEED } from '../../search/defaults.ts';
import type { Fault } from './faults.ts';
import type { Survey } from './healthy-run.ts';
import { DEFAULT_RUNS, type ControllerTest } from './invocation.ts';
import type { Targets } from './probes.ts';
import {
  existsAtFirst,
  isChange,
  parseSteps,
  PROBES,
  REPLACEMENT,
  USUAL_CHANGES,
  type Change,
  type Step,
} from './steps.ts';

type Known = Pick<Survey, 'targets' | 'leads' | 'answers'>;

/** Under it, a list brings a new object with an old name. Without faults, the delete and the create are both seen. */
const HIDES_REPLACEMENT = 'watch-410';
const MOST = { faults: 2, changesInARow: 2, targets: 2 };

/** Naming faults or properties asks for less, so nothing is drawn unless `--runs` says so. */
export function runsOf({ runs, steps, fault = [], property = [] }: ControllerTest): number {
  return runs ?? (steps === undefined && fault.length + property.length === 0 ? DEFAULT_RUNS : 0);
}

export function planOf(test: ControllerTest, faults: readonly Fault[], known: Known): Step[][] {
  if (test.steps !== undefined) return [withKnownTargets(parseSteps(test.steps), known.targets)];
  const fixed = faults.map((fault) => [fault, ...USUAL_CHANGES]);
  const replaced = test.fault?.length ? [] : faults.filter(({ name }) => name === HIDES_REPLACEMENT);
  const drawn = drawScenarios(faults, known, runsOf(test), test.seed ?? DEFAULT_SEED);
  const { index, count } = test.shard ?? { index: 1, count: 1 };
  return [...fixed, ...replaced.map((fault) => [fault, ...REPLACEMENT]), ...drawn].filter(
    (_, place) => place % count === index - 1,
  );
}

function withKnownTargets(steps: Step[], targets: Targets): Step[] {
  for (const { target, field } of steps.filter(isChange)) {
    if (!targets.has(target))
      throw new InputError(
        `--steps: there is no object ${quote(target)}${suggestion(target, [...targets.keys()])}`,
      );
    const fields = fieldsOf(targets, target);
    if (field !== undefined && !fields.includes(field))
      throw new InputError(
        `--steps: ${target} has no field ${quote(field)} to edit${suggestion(field, fields)}`,
      );
  }
  return steps;
}

function fieldsOf(targets: Targets, target: string): string[] {
  return [...new Set(targets.get(target)?.flatMap(({ edits }) => edits.map(({ field }) => field)))];
}

function drawScenarios(faults: readonly Fault[], known: Known, numRuns: number, seed: number): Step[][] {
  const { targets, leads, answers } = known;
  const pool = faults.filter(
    ({ drawn, begins, hits }) =>
      drawn && (begins !== 'failover' || leads) && (hits !== 'writes' || answers.length > 0),
  );
  if (pool.length === 0 || numRuns === 0) return [];
  const own = [...targets.keys()].filter((target) => !PROBES.some((probe) => probe === target));
  // Few objects, so that one meets several changes. `--converged` is asked only when all are probes.
  const cast = fc.oneof(
    ...[own, PROBES]
      .filter(({ length }) => length > 0)
      .map((names) => fc.uniqueArray(fc.constantFrom(...names), { minLength: 1, maxLength: MOST.targets })),
  );
  const scenario = cast.chain((names) => {
    const change = fc.constantFrom(...names).chain((target) =>
      fc.record({
        verb: fc.constantFrom('edit', 'delete'),
        target: fc.constant(target),
        field: fc.constantFrom(undefined, ...fieldsOf(targets, target).slice(1)),
      }),
    );
    const changes = (minLength: number): fc.Arbitrary<Change[]> =>
      fc.array(change, { minLength, maxLength: MOST.changesInARow });
    const episode = fc.tuple(fc.constantFrom(...pool), changes(1));
    return fc.tuple(changes(0), fc.array(episode, { minLength: 1, maxLength: MOST.faults }));
  });
  return fc.sample(scenario, { seed, numRuns, unbiased: true }).map((parts) => withCreates(parts.flat(3)));
}

/** A change to what does not exist by then creates it. */
function withCreates(steps: readonly Step[]): Step[] {
  const exists = new Map<string, boolean>();
  return steps.map((step) => {
    if (!isChange(step)) return step;
    const { target, field } = step;
    const verb = (exists.get(target) ?? existsAtFirst(target)) ? step.verb : 'create';
    exists.set(target, verb !== 'delete');
    return { verb, target, field: verb === 'edit' ? field : undefined };
  });
}
