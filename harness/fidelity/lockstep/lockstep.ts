/** Generated runs, taken step by step by the model and by a real server. */
import fc from 'fast-check';
import { mix } from '../../../model/kernel/random.ts';
import { GATE_NAMES, gatesOf, parseRelease } from '../../../model/versions.ts';
import { serverFlags } from '../conformance/cache-lab.ts';
import { groupsBy } from '../../io/group-by.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import { generateEpisode } from './cache-commands.ts';
import { generateFlow } from './flow-commands.ts';
import {
  episodePlayer,
  pricePlayer,
  queuingPlayer,
  requestPlayer,
  type Play,
  type Player,
} from './players.ts';
import { generateQueuing } from './queuing-commands.ts';
import { RealFlow } from './real-flow.ts';
import { COUNTS_OFTEN, underLoad } from './real-work.ts';
import {
  CONFIRMATIONS,
  Session,
  type LiveOptions,
  type LiveVerification,
  type ServerSettings,
} from './session.ts';
import { shrink } from './shrink.ts';
import { generateTimed, type Timed } from './timed-commands.ts';
import { generatePricing } from './work-commands.ts';

export interface LockstepOptions extends LiveOptions {
  readonly runs: number;
  readonly seed: number;
}

/** Shrinking is slow, and more would mostly be the same fault again. */
const MOST_DIFFERENCES = 5;

interface Run {
  readonly seed: number;
  readonly etcdCapable: boolean;
  readonly cached: boolean;
  readonly restarts: number;
  /** It has a server of its own, with other gates, on which requests are also priced. */
  readonly apart: boolean;
  readonly timed?: Timed;
}

/** Run numbers decide the dear and the rare things, so that any eight runs in a row have them all. */
function runOf(seed: number, run: number): Run {
  return {
    seed: mix(mix(seed, Math.floor(seed / 2 ** 32)), run),
    etcdCapable: run % 4 !== 3,
    cached: run % 8 !== 5,
    restarts: run % 7 === 2 ? 1 : 0,
    apart: run % 8 === 4,
    timed: run % 8 === 5 ? 'bookmarks' : run % 8 === 6 ? 'start' : undefined,
  };
}

export async function runLockstep(options: LockstepOptions): Promise<LiveVerification> {
  const session = new Session(options);
  const differed = (): number => session.checked.filter(({ outcome }) => outcome.length > 0).length;
  const runs = Array.from({ length: options.runs }, (_, run) => runOf(options.seed, run));
  let done = 0;
  for (const together of groupsBy(runs, (run) => `${run.apart ? run.seed : run.etcdCapable}`)) {
    if (differed() >= MOST_DIFFERENCES) break;
    const [{ etcdCapable, apart, seed }] = together;
    // The first run is never apart, so the release is known by now.
    const server = {
      etcdCapable,
      featureGates: apart ? otherGates(session.modeled, seed) : {},
      compactor: true,
    };
    await session.withServer({ ...server, flags: apart ? COUNTS_OFTEN : {} }, async (lab) => {
      const flow = new RealFlow(lab);
      for (const run of together) {
        if (differed() >= MOST_DIFFERENCES) return;
        options.onProgress?.(
          done / runs.length,
          `run ${++done} of ${runs.length}, ${session.checked.length} steps`,
        );
        await compareCache(session, lab, server, run);
        await compareFlowControl(session, lab, flow, run);
        if (apart) await comparePrices(session, lab, flow, server, run);
      }
    });
  }
  if (done < runs.length)
    session.notes.add(`Stopped after ${done} of ${runs.length} runs, at ${differed()} differences.`);
  return { ...session.result(), seed: options.seed };
}

/** Turns some of the modeled gates that the release lets one set. */
function otherGates(kubernetes: string, seed: number): Record<string, boolean> {
  const release = parseRelease(kubernetes);
  if (release === undefined) return {};
  const settable = GATE_NAMES.filter((gate) => ['on', 'off', 'alpha', 'beta'].includes(release.gates[gate]));
  const some = fc.subarray(settable, { minLength: 1, maxLength: Math.ceil(settable.length / 2) });
  const [turned] = fc.sample(some, { seed, numRuns: 1, unbiased: true });
  return Object.fromEntries(turned.map((gate) => [gate, !gatesOf(release)[gate]]));
}

async function compareCache(session: Session, lab: Lab, server: ServerSettings, run: Run): Promise<void> {
  const settings = { ...server, cached: run.cached, detailed: true };
  const steps = generateEpisode({ ...settings, kubernetes: session.modeled }, run.seed, run.restarts);
  await compare(session, steps, episodePlayer(session, lab, settings));
  if (run.timed === undefined) return;
  const player = episodePlayer(session, lab, { ...server, cached: true, detailed: false });
  // Each try would take a minute, and one without its waits could look just as something changes.
  await compare(session, generateTimed(run.timed, run.seed), player, { shrinks: false });
}

async function compareFlowControl(session: Session, lab: Lab, flow: RealFlow, { seed }: Run): Promise<void> {
  for (const step of generateFlow(seed))
    if (!(await compare(session, step.objects, requestPlayer(session, flow, step)))) break;
  const queuing = generateQueuing(session.modeled, seed);
  await compare(session, queuing.steps, queuingPlayer(session, lab, flow, queuing));
}

function comparePrices(
  session: Session,
  lab: Lab,
  flow: RealFlow,
  server: ServerSettings,
  { seed }: Run,
): Promise<void> {
  const { objects, requests, ...load } = generatePricing(seed);
  return underLoad(lab, load, async (counted) => {
    const setting = { flags: serverFlags(server), etcdWatchProgress: server.etcdCapable, ...counted };
    for (const request of requests)
      if (!(await compare(session, objects, pricePlayer(session, lab, flow, request, setting)))) break;
  });
}

/** Adds a row for each step that was compared, and says whether all of them matched. */
async function compare<Item>(
  session: Session,
  items: readonly Item[],
  plays: Player<Item>,
  { shrinks } = { shrinks: true },
): Promise<boolean> {
  const player = patiently(plays);
  const { play, doubts } = await confirm(items, player);
  const matching = { ...play.row, kubernetes: session.kubernetes, file: '', line: 0 };
  for (let step = 0; step < play.matched; step++) session.checked.push({ row: matching, outcome: [] });
  if (play.differing === null) {
    session.unconfirmed += doubts;
    session.record(play.row);
    return true;
  }
  const { row } = (shrinks && (await leastPlay(play.differing, player))) || play;
  session.checked.push({ row: session.save(row), outcome: session.check(row) });
  return false;
}

/** Null if the difference of the shrunk items does not show again. */
async function leastPlay<Item>(items: readonly Item[], player: Player<Item>): Promise<Play<Item> | null> {
  const least = await shrink(items, async (candidate) => (await player(candidate))?.differing ?? null);
  const { play } = await confirm(least, player);
  return play.differing === null ? null : play;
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
