/** For each kind of generated sequence: plays it on the model and on the server, and says where they part. */
import { apfEpisodeInput, type WrittenApfStep } from '../conformance/apf-episode.ts';
import { ModelEpisode } from '../conformance/cache-episode.ts';
import { cacheStep, type EpisodeMode, type WrittenStep } from '../conformance/cache-steps.ts';
import { differences, UnsupportedRow, type Row } from '../conformance/row.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import type { FlowStep } from './flow-commands.ts';
import { comparableLooks, type Queuing } from './queuing-commands.ts';
import { asOutcome, playOnServer } from './real-episode.ts';
import { flowObjectsOf, type FlowRequest, type RealFlow } from './real-flow.ts';
import { playQueuing } from './real-queuing.ts';
import { priceOf } from './real-work.ts';
import type { ServerSettings, Session } from './session.ts';

/** What a sequence of items did on both sides, up to the first difference. */
export interface Play<Item> {
  readonly row: Omit<Row, 'kubernetes'>;
  readonly matched: number;
  /** The items up to the difference; null if there was none. */
  readonly differing: readonly Item[] | null;
}
/** Null for items that are not worth playing: the model cannot take them, or they have just matched. */
export type Player<Item> = (items: readonly Item[]) => Promise<Play<Item> | null>;

export function episodePlayer(
  session: Session,
  lab: Lab,
  settings: ServerSettings & EpisodeMode,
): Player<WrittenStep> {
  let lastDiffering: readonly WrittenStep[] = [];
  return async (written) => {
    const cameBefore = written.every((step, index) => step === lastDiffering[index]);
    if (cameBefore && written.length < lastDiffering.length) return null;
    const steps = written.map((step) => cacheStep.parse(step));
    const model = new ModelEpisode({ ...settings, kubernetes: session.modeled });
    const predictions = unlessUnsupported(() => steps.map((step) => model.take(step)));
    if (!predictions?.some((predicted) => predicted !== null)) return null;
    const observed = await playOnServer(lab, settings, steps, predictions);
    const differs = differences(observed, predictions).length > 0;
    const taken = written.slice(0, observed.length);
    if (differs) lastDiffering = taken;
    return {
      row: { kind: 'cache-episode', input: { ...settings, steps: taken }, observed },
      matched: observed.slice(0, differs ? -1 : undefined).filter((outcome) => outcome !== null).length,
      differing: differs ? taken : null,
    };
  };
}

export function requestPlayer(session: Session, flow: RealFlow, step: FlowStep): Player<object> {
  return async (objects) => {
    const observed = await flow.classify(objects, step).catch(asOutcome);
    const input = { ...step, objects, headersOnly: true };
    return asWhole(session, { kind: 'apf-classify', input, observed }, objects, 1);
  };
}

export function queuingPlayer(
  session: Session,
  lab: Lab,
  flow: RealFlow,
  { objectsOf }: Queuing,
): Player<WrittenApfStep> {
  let plays = 0;
  return async (steps) => {
    const objects = objectsOf(plays++);
    const input = { objects, steps };
    const looks = comparableLooks(session.modeled, objects, steps);
    if (looks === null || steps.length === 0) return null;
    const observed = await playQueuing(lab, flow, objects, apfEpisodeInput.parse(input).steps).catch(
      asOutcome,
    );
    return asWhole(session, { kind: 'apf-episode', input, observed }, steps, looks);
  };
}

/** `setting` is the rest of the row's input. */
export function pricePlayer(
  session: Session,
  lab: Lab,
  flow: RealFlow,
  request: FlowRequest,
  setting: object,
): Player<object> {
  return async (objects) => {
    await flow.configure(flowObjectsOf(objects));
    const input = { ...setting, objects, ...request };
    return asWhole(session, { kind: 'apf-work', input, observed: await priceOf(lab, request) }, objects, 1);
  };
}

/** For a row that matches or differs as a whole, and counts as so many steps. */
function asWhole<Item>(
  session: Session,
  row: Play<Item>['row'],
  items: readonly Item[],
  steps: number,
): Play<Item> {
  const differs = session.check(row).length > 0;
  return { row, matched: differs ? 0 : steps, differing: differs ? items : null };
}

function unlessUnsupported<Value>(work: () => Value): Value | null {
  try {
    return work();
  } catch (error) {
    if (error instanceof UnsupportedRow) return null;
    throw error;
  }
}
