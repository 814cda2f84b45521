/** A scenario is a list of faults and changes. The changes that follow a fault are made while it lasts. */
import { InputError } from '../../io/input-error.ts';
import { quote } from '../../io/suggest.ts';
import { faultNamed, NO_FAULT, type Fault } from './faults.ts';

const VERBS = ['create', 'edit', 'delete'] as const;

export interface Change {
  readonly verb: (typeof VERBS)[number];
  /** One of `PROBES`, or an object from `--apply`, such as `Widget/sample`. */
  readonly target: string;
  /** What an edit changes. By default the first field that can be changed. */
  readonly field?: string;
}

export type Step = Fault | Change;

export interface Episode {
  readonly fault: Fault;
  readonly changes: Change[];
}

/** Each stands for one object of ours among each set that the controller watches. */
export const PROBES = ['probe-a', 'probe-b', 'probe-c'] as const;
const [DELETED, EDITED, CREATED] = PROBES;

/** What is done under each fault of the fixed set. */
export const USUAL_CHANGES: readonly Change[] = [
  { verb: 'edit', target: EDITED },
  { verb: 'delete', target: DELETED },
  { verb: 'create', target: CREATED },
];

/** An object gives way to another of the same name. */
export const REPLACEMENT: readonly Change[] = [
  { verb: 'delete', target: DELETED },
  { verb: 'create', target: DELETED },
];

export function isChange(step: Step): step is Change {
  return 'verb' in step;
}

export function faultsIn(steps: readonly Step[]): Fault[] {
  return steps.filter((step): step is Fault => !isChange(step));
}

export function existsAtFirst(target: string): boolean {
  return target !== CREATED;
}

export function changesOnlyProbes(steps: readonly Step[]): boolean {
  return steps.filter(isChange).every(({ target }) => PROBES.some((probe) => probe === target));
}

/** Without the changes that would create what exists, or touch what does not. */
export function possible(steps: readonly Step[]): Step[] {
  const exists = new Map<string, boolean>();
  return steps.filter((step) => {
    if (!isChange(step)) return true;
    if ((exists.get(step.target) ?? existsAtFirst(step.target)) === (step.verb === 'create')) return false;
    exists.set(step.target, step.verb !== 'delete');
    return true;
  });
}

/** Each fault with its changes. Those before the first fault have `NO_FAULT`. */
export function episodesOf(steps: readonly Step[]): Episode[] {
  const episodes: Episode[] =
    steps.length === 0 || isChange(steps[0]) ? [{ fault: NO_FAULT, changes: [] }] : [];
  for (const step of steps) {
    if (isChange(step)) episodes[episodes.length - 1].changes.push(step);
    else episodes.push({ fault: step, changes: [] });
  }
  return episodes;
}

export function printSteps(steps: readonly Step[]): string {
  const print = (step: Step): string =>
    isChange(step) ? [step.verb, step.target, step.field].filter(Boolean).join(' ') : step.name;
  return steps.map(print).join(', ') || NO_FAULT.name;
}

/** The fault's name for a scenario of the fixed set, and the steps for any other. */
export function titleOf(steps: readonly Step[]): string {
  const [first, ...others] = episodesOf(steps);
  const isFixed = others.length === 0 && printSteps(first.changes) === printSteps(USUAL_CHANGES);
  return isFixed ? first.fault.name : printSteps(steps);
}

/** For the middle of a sentence. */
export function nameOfScenario(steps: readonly Step[]): string {
  const title = titleOf(steps);
  return title.includes(' ') ? `"${title}"` : title;
}

export function parseSteps(text: string): Step[] {
  if (text.trim() === NO_FAULT.name) return [];
  const steps = text.split(',').map((written): Step => {
    const [word, target, field, ...rest] = written.trim().split(/\s+/);
    const verb = VERBS.find((known) => known === word);
    if (verb === undefined && target === undefined) return faultNamed(word);
    if (verb && target && rest.length === 0 && (verb === 'edit' || !field)) return { verb, target, field };
    throw new InputError(
      `--steps: ${quote(written.trim())} is neither a fault, nor "create OBJECT", "edit OBJECT [FIELD]" or "delete OBJECT"`,
    );
  });
  const kept = possible(steps);
  const wrong = steps.find((step) => !kept.includes(step));
  if (wrong === undefined) return steps;
  throw new InputError(
    `--steps: ${quote(printSteps([wrong]))} creates what exists by then, or changes what does not`,
  );
}
