/** The few changes that together clear what was found. A scenario that defeats one choice guides the next. */
import { likelihoodOf, rarityOf } from '../../../properties/scenarios/likelihood.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import type { Scenario } from '../../config/cluster/scenario-file.ts';
import { isOpenViolation } from '../../result/judgment.ts';
import type { Actions } from '../../result/result.ts';
import { ADVICE_EVENTS } from '../defaults.ts';
import type { Simulation } from '../replay.ts';
import { changeOf } from './file-change.ts';
import type { Candidate } from './remedy.ts';
import { figureOf, together, type Played, type Trying } from './trying.ts';

/** A violated property, and what might mend it. */
export interface Trouble {
  readonly property: string;
  /** What it measured in the first of the `scenarios`. */
  readonly before: string;
  readonly scenarios: readonly Scenario[];
  readonly candidates: readonly Candidate[];
}

type Obstacle = Pick<Trouble, 'property' | 'scenarios'>;

interface Step {
  readonly remedies: Candidate[];
  readonly clears: Trouble[];
}

/** How remedies are tested while they are being chosen. */
interface Test {
  readonly trying: Trying;
  /** The properties on which the exact simulation has overruled the fast one, and so is asked too. */
  readonly disputed: Set<string>;
}

/** Each costs up to one fixed set. */
const MOST_CHOICES = 3;

export async function actionsFor(
  cluster: Cluster,
  found: readonly Trouble[],
  trying: Trying,
): Promise<Actions | undefined> {
  let troubles = found;
  const sideEffects: Obstacle[] = [];
  const test: Test = { trying, disputed: new Set() };
  // If nothing clears it all, what leaves the findings to rarer scenarios is still the thing to do first.
  let partial: Actions | undefined;
  let gravest: string | undefined;
  for (let choices = 0; choices < MOST_CHOICES && !(partial && trying.spent > ADVICE_EVENTS); choices++) {
    const steps = await stepsFor(troubles, sideEffects, test);
    const cleared = clearedBy(steps);
    if (steps.length === 0 || (gravest && !cleared.includes(gravest))) break;
    const played = await trying.playFixedSet(allOf(steps), partial ? cleared : []);
    const grave = (await trying.newIn(played)).filter(({ verdict }) => verdict.severity === 'must');
    const isDefeated = cleared.some((property) => played.failures.has(property));
    if (!isDefeated && (grave.length === 0 || !played.complete))
      return (await offered(cluster, steps, played, trying)) ?? partial;
    partial ??= await offered(cluster, steps, played, trying);
    if (isDefeated) gravest ??= cleared[0];
    troubles = troubles.map((trouble) => {
      const scenario = cleared.includes(trouble.property) && played.failures.get(trouble.property)?.scenario;
      return scenario ? { ...trouble, scenarios: [...trouble.scenarios, scenario] } : trouble;
    });
    sideEffects.push(
      ...grave.map(({ verdict, scenario }) => ({ property: verdict.property, scenarios: [scenario] })),
    );
  }
  return partial;
}

function allOf(steps: readonly Step[]): Candidate {
  return together(steps.flatMap(({ remedies }) => remedies));
}

function clearedBy(steps: readonly Step[]): string[] {
  return steps.flatMap(({ clears }) => clears.map(({ property }) => property));
}

/** Unless they break another `must`, or leave every finding as likely as it was. */
async function offered(
  cluster: Cluster,
  steps: readonly Step[],
  played: Played,
  trying: Trying,
): Promise<Actions | undefined> {
  const broken = (await trying.newIn(played)).map(({ verdict }) => verdict);
  const commandsLeft = (property: string): Scenario['commands'] | undefined =>
    played.failures.get(property)?.scenario.commands;
  const isEased = ({ property, scenarios }: Trouble): boolean => {
    const commands = commandsLeft(property);
    return !commands || rarityOf(commands) > rarityOf(scenarios[0].commands);
  };
  const helps = steps.some(({ clears }) => clears.some(isEased));
  if (!played.complete || !helps || broken.some(({ severity }) => severity === 'must')) return undefined;
  const remaining = clearedBy(steps).flatMap((property) => {
    const commands = commandsLeft(property);
    return commands ? { property, likelihood: likelihoodOf(commands) } : [];
  });
  const all = allOf(steps);
  return {
    steps: await Promise.all(steps.map((step) => told(step, all, trying))),
    change: changeOf(cluster, all.apply),
    runs: played.runs,
    ...(broken.length > 0 && { broke: broken.map(({ property }) => property) }),
    ...(remaining.length > 0 && { remaining }),
    ...(played.outcomes && { outcomes: played.outcomes }),
  };
}

/** They are chosen in the fast simulation, and again as long as the exact one finds something new against them. */
async function stepsFor(
  troubles: readonly Trouble[],
  sideEffects: readonly Obstacle[],
  test: Test,
): Promise<readonly Step[]> {
  const steps = await withoutNeedless(await choose(troubles, sideEffects, test), sideEffects, test);
  const cleared = steps.flatMap(({ clears }) => clears);
  const passed = await Promise.all(cleared.map((each) => passes(allOf(steps), each, test.trying, 'exact')));
  const overruled = cleared.filter((_, index) => !passed[index]).map(({ property }) => property);
  if (overruled.length === 0) return steps;
  if (overruled.every((property) => test.disputed.has(property))) return [];
  for (const property of overruled) test.disputed.add(property);
  return stepsFor(troubles, sideEffects, test);
}

async function told(
  { remedies, clears }: Step,
  all: Candidate,
  trying: Trying,
): Promise<Actions['steps'][number]> {
  const effectOn = async ({
    property,
    before,
    scenarios,
  }: Trouble): Promise<Actions['steps'][number]['effects'][number]> => {
    const { verdicts } = await trying.replay(all, property, scenarios[0], 'exact');
    return { property, before, after: figureOf(verdicts[0]) };
  };
  return { title: together(remedies).title, effects: await Promise.all(clears.map(effectOn)) };
}

/** For each trouble in turn, what must be added to get past its scenarios without undoing an earlier step. */
async function choose(
  troubles: readonly Trouble[],
  sideEffects: readonly Obstacle[],
  test: Test,
): Promise<Step[]> {
  const steps: Step[] = [];
  for (const trouble of troubles) {
    const chosen = steps.flatMap(({ remedies }) => remedies);
    const obstacles = [trouble, ...steps.flatMap(({ clears }) => clears), ...sideEffects];
    const isValid = (more: readonly Candidate[]): boolean =>
      test.trying.isValid(together([...chosen, ...more]));
    const isEnough = async (more: readonly Candidate[]): Promise<boolean> =>
      isValid(more) && getsPast(together([...chosen, ...more]), obstacles, test);
    if (steps.length > 0 && (await isEnough([]))) {
      steps[steps.length - 1].clears.push(trouble);
      continue;
    }
    const unused = trouble.candidates.filter(({ title }) => chosen.every((each) => each.title !== title));
    const remedies = await fewestOf(unused, isValid, isEnough);
    if (remedies) steps.push({ remedies, clears: [trouble] });
  }
  return steps;
}

/** A later step may clear what an earlier one was chosen for. */
async function withoutNeedless(
  chosen: readonly Step[],
  sideEffects: readonly Obstacle[],
  test: Test,
): Promise<readonly Step[]> {
  const obstacles = [...chosen.flatMap(({ clears }) => clears), ...sideEffects];
  let steps = chosen;
  for (const step of chosen.slice(0, -1)) {
    const others = steps.filter((each) => each !== step);
    const rest = allOf(others);
    if (!test.trying.isValid(rest) || !(await getsPast(rest, obstacles, test))) continue;
    others[others.length - 1].clears.unshift(...step.clears);
    steps = others;
  }
  return steps;
}

/** The first that is enough alone, or else all of them, less each that is not needed. */
async function fewestOf(
  candidates: readonly Candidate[],
  isValid: (some: readonly Candidate[]) => boolean,
  isEnough: (some: readonly Candidate[]) => Promise<boolean>,
): Promise<Candidate[] | undefined> {
  for (const candidate of candidates) if (await isEnough([candidate])) return [candidate];
  let needed = candidates.reduce<Candidate[]>(
    (all, next) => (isValid([...all, next]) ? [...all, next] : all),
    [],
  );
  if (needed.length < 2 || !(await isEnough(needed))) return undefined;
  for (const candidate of needed.toReversed()) {
    const others = needed.filter((each) => each !== candidate);
    if (others.length > 1 && (await isEnough(others))) needed = others;
  }
  return needed;
}

async function getsPast(
  remedy: Candidate,
  obstacles: readonly Obstacle[],
  { trying, disputed }: Test,
): Promise<boolean> {
  for (const obstacle of obstacles) if (!(await passes(remedy, obstacle, trying, 'fast'))) return false;
  for (const obstacle of obstacles.filter(({ property }) => disputed.has(property)))
    if (!(await passes(remedy, obstacle, trying, 'exact'))) return false;
  return true;
}

async function passes(
  remedy: Candidate,
  { property, scenarios }: Obstacle,
  trying: Trying,
  simulation: Simulation,
): Promise<boolean> {
  const results = await Promise.all(
    scenarios.map((scenario) => trying.replay(remedy, property, scenario, simulation)),
  );
  return results.every(({ complete, verdicts }) => complete && !isOpenViolation(verdicts[0]));
}
