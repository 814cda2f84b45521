/**
 * Compares a real client's trace with the model's. A recording is one draw of the client's jitter, so
 * the model is run across that jitter, and the recording must lie within what it allows.
 */
import { readTraceRow, type InjectedFault, type Outcome, type Traced } from './client-trace-row.ts';
import { runAttempt, type Luck } from './client-trace-attempt.ts';
import { rowSetup } from './model-lab.ts';
import { differences, type Difference, type RowCheck } from './row.ts';

/** In seconds. A gap may seem a little short, as times are rounded and the request before may be late. */
const EARLY = 0.1;
const LATE = 1;
const EXIT_TOLERANCE = 2.5;
const LEASE_COUNT_TOLERANCE = 2;
const JITTERS = [0, 0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1];

export const checkClientTrace: RowCheck = (row) => {
  const { program, fault, recorded } = readTraceRow(row);
  const setup = rowSetup({ kubernetesVersion: row.kubernetes, nodes: 3 });
  const attempt = (luck: Luck): Outcome => runAttempt(setup, program, fault, luck);

  const jitters = program.profile.informer.backoff.jitter > 0 ? JITTERS : [0];
  const prompt = jitters.map((jitter, seed) => attempt({ seed, jitter }));
  const all = [
    ...prompt,
    attempt({ seed: 0, jitter: 0, late: 'lift' }),
    attempt({ seed: 0, jitter: 1, late: 'answers' }),
  ];
  // How many requests met the fault is judged with the counts. The trace is judged given that number.
  const timed =
    fault.on !== undefined && fault.on !== 'lease' && fault.times === undefined && !recorded.hotLoop;
  const liftAfter = timed ? requestsUnderFault(recorded) : undefined;
  const alike = liftAfter ? [0, 1].map((jitter) => attempt({ seed: 0, jitter, liftAfter })) : prompt;
  const counts = compareCounts(recorded, all, fault);
  return [
    ...compareVerdicts(recorded, all, fault),
    ...compareExit(recorded, prompt),
    // Counts that jitter allows must also be those of the recorded trace.
    ...(counts.length === 0 && liftAfter ? compareCounts(recorded, alike, fault) : counts),
    ...compareTrace(recorded, alike, fault),
  ];
};

/** Undefined where the trace is cut off before the lift. */
function requestsUnderFault({ trace, requests, liftedAt }: Outcome): number | undefined {
  const failed = trace.findLastIndex(({ status, errorEvent }) => status >= 400 || errorEvent !== undefined);
  const count = Math.max(failed + 1, trace.filter(({ at }) => at < liftedAt - EARLY).length);
  return count === trace.length && count < requests ? undefined : count;
}

function verdictsOf(outcome: Outcome, fault: InjectedFault): object {
  const { reaction, converged, noticedDelete, hotLoop, honoursRetryAfter, openWatches } = outcome;
  // A header of one second is often met by accident.
  const telling = fault.retryAfter !== 1 && fault.rewrite !== 'future';
  return {
    reaction,
    converged,
    noticedDelete,
    hotLoop,
    honoursRetryAfter: telling ? honoursRetryAfter : undefined,
    openWatches: Math.min(openWatches, 2),
  };
}

function fewest(candidates: Difference[][]): Difference[] {
  return candidates.reduce((best, found) => (found.length < best.length ? found : best));
}

function compareVerdicts(recorded: Outcome, attempts: Outcome[], fault: InjectedFault): Difference[] {
  return fewest(
    attempts.map((attempt) => differences(verdictsOf(recorded, fault), verdictsOf(attempt, fault))),
  );
}

function compareExit({ exited }: Outcome, attempts: Outcome[]): Difference[] {
  const exits = attempts
    .flatMap((attempt) => attempt.exited || [])
    .sort((first, second) => first.at - second.at);
  if (!exited)
    return exits.length < attempts.length ? [] : [{ field: 'exited', expected: false, observed: exits[0] }];
  if (exits.length === 0) return [{ field: 'exited', expected: exited, observed: false }];
  const { code, at } = exits[exits.length >> 1];
  return differences(
    exited,
    { code, at: Math.abs(at - exited.at) <= EXIT_TOLERANCE ? exited.at : at },
    'exited',
  );
}

function outside(field: string, value: number, allowed: number[], [below, above]: number[]): Difference[] {
  const [low, high] = [Math.min(...allowed), Math.max(...allowed)];
  if (value >= low - below && value <= high + above) return [];
  const [from, to, expected] = [low, high, value].map((figure) => Math.round(figure * 100) / 100);
  return [{ field, expected, observed: from === to ? from : `${from} to ${to}` }];
}

function compareCounts(recorded: Outcome, attempts: Outcome[], fault: InjectedFault): Difference[] {
  const slack = fault.on === 'lease' ? LEASE_COUNT_TOLERANCE : 0;
  const sameEnd = attempts.filter(({ reaction }) => reaction === recorded.reaction);
  return (['requests', 'faulted'] as const).flatMap((field) => {
    const allowed = (sameEnd.length > 0 ? sameEnd : attempts).map((attempt) => attempt[field]);
    return outside(field, recorded[field], allowed, [slack, slack]);
  });
}

function patternOf(trace: readonly Traced[]): object[] {
  return trace.map(({ verb, resourceVersion, limit, status, retryAfter, errorEvent }) => {
    return { verb, resourceVersion, limit, status, retryAfter, errorEvent };
  });
}

function comparePattern(
  recorded: readonly Traced[],
  modeled: readonly Traced[],
  fault: InjectedFault,
): Difference[] {
  // A leader's last attempt races with its deadline, so its trace may end otherwise.
  const raced = fault.on === 'lease' && recorded.length !== modeled.length;
  const length = raced ? Math.max(0, Math.min(recorded.length, modeled.length) - 1) : undefined;
  // Status 0 is a request that had no answer yet when the recording ended.
  const answered = modeled.map((entry, at) => (recorded[at]?.status === 0 ? { ...entry, status: 0 } : entry));
  return differences(patternOf(recorded.slice(0, length)), patternOf(answered.slice(0, length)), 'trace');
}

function gapBefore(trace: readonly Traced[], at: number): number {
  return trace[at].at - (at === 0 ? 0 : trace[at - 1].at);
}

function compareTrace({ trace, hotLoop }: Outcome, attempts: Outcome[], fault: InjectedFault): Difference[] {
  const patterns = attempts.map((attempt) => comparePattern(trace, attempt.trace, fault));
  const matching = attempts.filter((_, index) => patterns[index].length === 0);
  if (matching.length === 0) return fewest(patterns);
  if (hotLoop) return [];
  // The first request's time depends on the phase of a leader's timer, or on how fast a program starts.
  const first = fault.on === 'lease' || (fault.refuse && fault.from === 'start') ? 1 : 0;
  const shared = Math.min(trace.length, ...matching.map((attempt) => attempt.trace.length));
  const raced = matching.some((attempt) => attempt.trace.length !== trace.length);
  return trace.slice(0, raced ? shared - 1 : shared).flatMap((_, at) => {
    const allowed = matching.map((attempt) => gapBefore(attempt.trace, at));
    return at < first ? [] : outside(`trace[${at}].gap`, gapBefore(trace, at), allowed, [EARLY, LATE]);
  });
}
