/** The rules of an informer's loop, from all that it was seen to do. */
import { isDeepStrictEqual } from 'node:util';
import type { Action, Fault, Place, Reaction } from '../../../../model/clients/profile.ts';
import { groupsBy } from '../../../io/group-by.ts';
import { waitsOf, type Response } from './responses.ts';
import { byStep, fitBackoff, fitsFirstStep, fixedWait, grows, jitterOf, type Backoff } from './waits.ts';

export interface Measured {
  readonly reactions: Reaction[];
  /** Null when no wait grew or had jitter. */
  readonly backoff: Backoff | null;
  /** Whether a watch that ends at once is handled otherwise than one that lasted; null if none did. */
  readonly mindsShortWatch: boolean | null;
}

/** One fault in one place, with each informer's series of responses to it. */
interface Case {
  readonly place: Place;
  readonly fault: Fault;
  readonly series: Response[][];
}

type Rule = Omit<Reaction, 'places' | 'faults'>;

const FINAL: readonly Action[] = ['exit', 'stall'];
/** client-go meets these with no wait of the loop's own, which is safe only with its repeats of requests. */
const GENTLY: Reaction = {
  faults: ['reset', 'timeout', 'stream-reset', 'short-watch'],
  action: 'retry',
  wait: 'backoff',
};

/** A rule names only the faults that were seen, so that no finding rests on a guess about others. */
export function measureReactions(loops: readonly Response[][]): Measured {
  const cases = casesIn(loops);
  const growing = cases.filter(({ series }) => {
    const long = series.map(waitsOf).filter((waits) => waits.length >= 3);
    return long.filter(grows).length > long.length / 2;
  });
  // A fault that is met once shows no growth, but its wait may be the first step of the same backoff.
  const firstFit = backoffOf(loops, growing);
  const backingOff = cases.filter(
    (known) => growing.includes(known) || (firstFit !== null && isFirstStep(known, firstFit)),
  );
  // Only a backoff can have jitter, so a wait that has some is one, even if it never grows.
  const jittered = cases.filter((known) => !backingOff.includes(known) && hasJitter(known));
  const level =
    jittered.length > 0 ? fitBackoff([jittered.flatMap(({ series }) => waitsOf(series.flat()))]) : null;
  const backsOff = (known: Case): boolean =>
    backingOff.includes(known) ||
    jittered.includes(known) ||
    (known.fault === 'refused' && waitsOf(known.series.flat()).length === 0);

  const ruled = cases.map((known) => ({ ...known, rules: rulesFor(known, backsOff(known)) }));
  const rulesAt = (place: Place, fault: Fault): Rule[] | undefined =>
    ruled.find((known) => isSame(known, { place, fault }))?.rules;
  const reactions = groupsBy(ruled, ({ place, rules }) => JSON.stringify([place, rules])).flatMap((alike) => {
    const [{ place, rules }] = alike;
    return rules.map((rule): Reaction => ({
      places: [place],
      faults: alike.map(({ fault }) => fault),
      ...rule,
    }));
  });
  const short = rulesAt('stream', 'short-watch');
  const mindsShortWatch = short === undefined ? null : !isDeepStrictEqual(short, rulesAt('stream', 'closed'));
  return {
    reactions: [...reactions, GENTLY],
    backoff: backoffOf(loops, backingOff) ?? level,
    mindsShortWatch,
  };
}

function isSame(one: Pick<Case, 'place' | 'fault'>, other: Pick<Case, 'place' | 'fault'>): boolean {
  return one.place === other.place && one.fault === other.fault;
}

function casesIn(loops: readonly Response[][]): Case[] {
  const keyOf = ({ place, fault }: Response): string => `${place} ${fault}`;
  const everySeries = loops.flatMap((loop) => groupsBy(loop, keyOf));
  return groupsBy(everySeries, ([first]) => keyOf(first)).map((series) => ({ ...series[0][0], series }));
}

/** From the loops that waited for nothing else, so that their waits count from the first step. */
function backoffOf(loops: readonly Response[][], cases: readonly Case[]): Backoff | null {
  const backsOff = (response: Response): boolean => cases.some((known) => isSame(known, response));
  const series = loops
    .filter((loop) => loop.every((response) => backsOff(response) || fixedWait(waitsOf([response])) === 0))
    .map((loop) => waitsOf(loop.filter(backsOff)))
    .filter((waits) => waits.length > 0);
  return series.length === 0 ? null : fitBackoff(byStep(series));
}

function hasJitter({ series }: Case): boolean {
  const waits = waitsOf(series.flat());
  return fixedWait(waits) > 0 && jitterOf(waits) > 0;
}

function isFirstStep({ series }: Case, backoff: Backoff): boolean {
  const wait = fixedWait(waitsOf(series.flat()));
  return series.every(({ length }) => length === 1) && wait > 0 && fitsFirstStep(wait, backoff);
}

/** What it usually does; and, if it gave up in the end, after how many times. */
function rulesFor({ series }: Case, backsOff: boolean): Rule[] {
  const isFinal = ({ action }: Response): boolean => FINAL.includes(action);
  const gaveUp = series.find((responses) => responses.some(isFinal));
  const ending: Rule[] = (gaveUp ?? [])
    .filter(isFinal)
    .map(({ action, exitCode }) => ({ action, wait: 0, ...(action === 'exit' && { exitCode }) }));
  const carriedOn = (gaveUp ?? series.flat()).filter((response) => !isFinal(response));
  if (carriedOn.length === 0) return ending;

  const share = ({ action }: Response): number => carriedOn.filter((other) => other.action === action).length;
  const { action } = carriedOn.reduce((usual, response) =>
    share(response) > share(usual) ? response : usual,
  );
  const fixed = fixedWait(waitsOf(carriedOn));
  return [
    { action, wait: backsOff ? 'backoff' : fixed, ...(gaveUp && { times: carriedOn.length }) },
    ...ending,
  ];
}
