/** Tells a library's repeats of one request from the retries of the informer above them. */
import type { Fault } from '../../../../model/clients/profile.ts';
import { groupsBy } from '../../../io/group-by.ts';
import { waitsOf, type Response } from './responses.ts';
import { areApart, byStep, fitBackoff, grows, median, type Backoff } from './waits.ts';

export interface Repeats {
  readonly faults: Fault[];
  readonly delay: Backoff;
  /** How many it was seen to make. Unless they were `spent`, it may make more. */
  readonly count: number;
  readonly spent: boolean;
}

export interface Layers {
  /** Null when its waits showed no second backoff. */
  readonly repeats: Repeats | null;
  /** The failures that reached each informer. */
  readonly loops: readonly Response[][];
}

/** The repeats with which a loop met one status at first. */
interface Round {
  readonly responses: Response[];
  readonly spent: boolean;
}

/**
 * Only an informer hears of an error in an open stream, so the backoff that follows one is its own. A status
 * that is met with a backoff from quite another first step is the business of the layer below.
 */
export function layersOf(loops: readonly Response[][]): Layers {
  const inStreams = loops.map((loop) => waitsOf(loop.filter(isStreamError))).filter(grows);
  if (inStreams.length === 0) return { repeats: null, loops };
  const ownFirstStep = median(inStreams.map(([first]) => first));
  const everyRound = loops
    .flatMap((loop) => groupsBy(loop, ({ place, fault }) => `${place} ${fault}`))
    .map(firstRoundOf)
    .filter(({ responses }) => grows(waitsOf(responses)));
  const rounds = groupsBy(everyRound, ({ responses }) => String(responses[0].fault))
    .filter((alike) => areApart(median(alike.map(({ responses }) => waitsOf(responses)[0])), ownFirstStep))
    .flat();
  if (rounds.length === 0) return { repeats: null, loops };

  const faults = [...new Set(rounds.map(({ responses }) => responses[0].fault))];
  const lengths = (chosen: Round[]): number[] => chosen.map(({ responses }) => responses.length);
  const whole = rounds.filter(({ spent }) => spent);
  const count = whole.length > 0 ? median(lengths(whole)) : Math.max(...lengths(rounds));
  const delay = fitBackoff(byStep(rounds.map(({ responses }) => waitsOf(responses).slice(0, count))));
  return {
    repeats: { faults, delay, count, spent: whole.length > 0 },
    loops: loops.map((loop) => withoutRepeats(loop, faults, count)),
  };
}

function isStreamError({ place, fault }: Response): boolean {
  return place === 'stream' && fault !== 'closed';
}

/** A round ends when the loop does something else, or when its waits begin again after one of the informer's. */
function firstRoundOf(series: readonly Response[]): Round {
  const turn = series.findIndex(({ sentAgain }) => !sentAgain);
  const responses = series.slice(0, turn === -1 ? undefined : turn);
  const waits = waitsOf(responses);
  const hasGrown = (index: number): boolean =>
    grows(waits.slice(0, index)) && areApart(waits[0], median(waits.slice(0, index)));
  const again = waits.findIndex((wait, index) => hasGrown(index) && !areApart(wait, waits[0]));
  return again === -1
    ? { responses, spent: turn !== -1 }
    : { responses: responses.slice(0, again - 1), spent: true };
}

function withoutRepeats(loop: readonly Response[], faults: readonly Fault[], count: number): Response[] {
  let made = 0;
  return loop.filter(({ fault, sentAgain }) => {
    const isRepeat = sentAgain && faults.includes(fault) && made < count;
    made = isRepeat ? made + 1 : 0;
    return !isRepeat;
  });
}
