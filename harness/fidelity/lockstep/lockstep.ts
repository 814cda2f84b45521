/** Generated runs, taken step by step by the model and by a real server. */
import { mix } from '../../../model/kernel/random.ts';
import { ModelEpisode } from '../conformance/cache-episode.ts';
import { cacheStep, type EpisodeMode, type WrittenStep } from '../conformance/cache-steps.ts';
import { differences, UnsupportedRow, type Row } from '../conformance/row.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import { generateEpisode } from './cache-commands.ts';
import { generateFlow, type FlowStep } from './flow-commands.ts';
import { asOutcome, playOnServer } from './real-episode.ts';
import { RealFlow } from './real-flow.ts';
import {
  CONFIRMATIONS,
  Session,
  type LiveOptions,
  type LiveVerification,
  type ServerSettings,
} from './session.ts';
import { shrink } from './shrink.ts';

export interface LockstepOptions extends LiveOptions {
  readonly runs: number;
  readonly seed: number;
}

/** Shrinking is slow, and more would mostly be the same fault again. */
const MOST_DIFFERENCES = 5;

/** What a sequence of items did on both sides, up to the first difference. */
interface Play<Item> {
  readonly row: Omit<Row, 'kubernetes'>;
  readonly matched: number;
  /** The items up to the difference; null if there was none. */
  readonly differing: readonly Item[] | null;
}
/** Null for items that are not worth playing: they lack a label, or have just matched. */
type Player<Item> = (items: readonly Item[]) => Promise<Play<Item> | null>;

/** Run numbers decide the dear and the rare things, so that any eight runs in a row have them all. */
function characterOf(run: number): { etcdCapable: boolean; cached: boolean; restarts: number } {
  return { etcdCapable: run % 4 !== 3, cached: run % 8 !== 5, restarts: run % 7 === 2 ? 1 : 0 };
}

export async function runLockstep(options: LockstepOptions): Promise<LiveVerification> {
  const session = new Session(options);
  const differed = (): number => session.checked.filter(({ outcome }) => outcome.length > 0).length;
  const runs = Array.from({ length: options.runs }, (_, run) => ({
    ...characterOf(run),
    seed: mix(mix(options.seed, Math.floor(options.seed / 2 ** 32)), run),
  }));
  let done = 0;
  for (const etcdCapable of [true, false]) {
    const mine = runs.filter((run) => run.etcdCapable === etcdCapable);
    if (mine.length === 0 || differed() >= MOST_DIFFERENCES) continue;
    const server = { etcdCapable, featureGates: {}, compactor: true };
    await session.withServer(server, async (lab) => {
      const flow = new RealFlow(lab);
      for (const { cached, restarts, seed } of mine) {
        if (differed() >= MOST_DIFFERENCES) return;
        options.onProgress?.(
          done / runs.length,
          `run ${++done} of ${runs.length}, ${session.checked.length} steps`,
        );
        const settings = { ...server, cached, detailed: true };
        const steps = generateEpisode({ ...settings, kubernetes: session.modeled }, seed, restarts);
        await compare(session, steps, patiently(episodePlayer(session, lab, settings)));
        for (const step of generateFlow(seed)) {
          const player = patiently(requestPlayer(session, flow, step));
          if (!(await compare(session, step.objects, player))) break;
        }
      }
    });
  }
  if (done < runs.length)
    session.notes.add(`Stopped after ${done} of ${runs.length} runs, at ${differed()} differences.`);
  return { ...session.result(), seed: options.seed };
}

/** Adds a row for each step that was compared, and says whether all of them matched. */
async function compare<Item>(
  session: Session,
  items: readonly Item[],
  player: Player<Item>,
): Promise<boolean> {
  const { play, doubts } = await confirm(items, player);
  const matching = { ...play.row, kubernetes: session.kubernetes, file: '', line: 0 };
  for (let step = 0; step < play.matched; step++) session.checked.push({ row: matching, outcome: [] });
  if (play.differing === null) {
    session.unconfirmed += doubts;
    return true;
  }
  const least = await shrink(
    play.differing,
    async (candidate) => (await player(candidate))?.differing ?? null,
  );
  const shrunk = (await confirm(least, player)).play;
  const { row } = shrunk.differing === null ? play : shrunk;
  session.checked.push({ row: session.save(row), outcome: session.check(row) });
  return false;
}

/** The first play that has no difference, or the last of those that all had one. */
async function confirm<Item>(
  items: readonly Item[],
  player: Player<Item>,
): Promise<{ play: Play<Item>; doubts: number }> {
  for (let doubts = 0; ; doubts++) {
    const play = await player(items);
    if (play === null) throw new Error('a generated step names a label that no step gives');
    if (play.differing === null || doubts + 1 === CONFIRMATIONS) return { play, doubts };
  }
}

/** A starved server sometimes drops a connection while a play is being set up. That play begins again. */
function patiently<Item>(player: Player<Item>): Player<Item> {
  return (items) =>
    player(items)
      .catch(() => player(items))
      .catch(() => player(items));
}

function episodePlayer(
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

function requestPlayer(session: Session, flow: RealFlow, step: FlowStep): Player<object> {
  return async (objects) => {
    const observed = await flow.classify(objects, step).catch(asOutcome);
    const row = { kind: 'apf-classify', input: { ...step, objects, headersOnly: true }, observed };
    const differs = session.check(row).length > 0;
    return { row, matched: differs ? 0 : 1, differing: differs ? objects : null };
  };
}

function unlessUnsupported<Value>(work: () => Value): Value | null {
  try {
    return work();
  } catch (error) {
    if (error instanceof UnsupportedRow) return null;
    throw error;
  }
}
