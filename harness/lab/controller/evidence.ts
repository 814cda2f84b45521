/** What a failure prints: the requests with their times, and the usual mend. */
import { SECOND, type Micros } from '../../../model/kernel/units.ts';
import { describeExit } from '../servers/workspace.ts';
import { duration, listed } from '../../../text/words.ts';
import { loopsOf } from './loops.ts';
import { isOpenWatch, refusal, type Exchange } from './proxy/exchange.ts';
import type { FaultRun } from './fault-run.ts';

const SHOWN = { first: 3, last: 5 };

/** Why the controller did not converge, in a run where it did not. */
export function whyBehind(run: FaultRun): string {
  const { outcome, exit, behind, exchanges, beganAt, healedAt, endedAt } = run;
  const waited = `${duration((endedAt - healedAt) / SECOND)} after the fault ended`;
  if (exit !== null) {
    const last = exchanges.findLast((exchange) => refusal(exchange) > 0 && exchange.at > beganAt);
    const after = last === undefined ? '' : `, after a ${refusal(last)}`;
    return `it ${describeExit(exit)}, ${duration((exit.at - beganAt) / SECOND)} into the test${after}`;
  }
  if (outcome === 'check-failed')
    return `it was watching again, but the --converged check still failed ${waited}`;
  const subjects = behind.map(({ asked }) => asked.subject);
  const own = exchanges.filter(({ asked }) => subjects.includes(asked.subject));
  const how = own.some(isOpenWatch)
    ? 'it had fewer watches than before, or one from a version that it was never given'
    : own.some(({ at }) => at > healedAt)
      ? 'its requests kept failing'
      : 'it was still running, and had asked for nothing';
  return `${waited} it held no valid watch on ${listed(subjects)}: ${how}`;
}

/** The requests of the loop at fault, up to the violation. `at` counts from the start of the process. */
export function evidenceOf(run: FaultRun, at: Micros): string[] {
  const moment = run.startedAt + at;
  const loops = loopsOf(run.exchanges, run.informers).map(({ exchanges }) => exchanges);
  const struck = (exchange: Exchange): boolean =>
    [exchange.at, exchange.answer?.at, exchange.end?.at].includes(moment);
  const lagging = ({ asked }: Exchange): boolean =>
    run.behind.some((informer) => informer.asked.subject === asked.subject);
  const loop =
    loops.find((exchanges) => exchanges.some(struck)) ??
    loops.find(([first]) => lagging(first)) ??
    loops[0] ??
    [];
  const shown = loop.filter((exchange) => exchange.at <= moment);
  const hidden = shown.splice(SHOWN.first, Math.max(0, shown.length - SHOWN.first - SHOWN.last));
  const entries: [Micros, string][] = shown.map((exchange) => [
    exchange.at,
    describeExchange(exchange, run.startedAt),
  ]);
  if (hidden.length > 0) entries.push([hidden[0].at, `… ${hidden.length} more`]);
  entries.push([run.beganAt, `the fault begins: ${run.fault.description}`]);
  if (run.exit !== null) entries.push([run.exit.at, `the controller ${describeExit(run.exit)}`]);
  if (run.healedAt < (run.exit?.at ?? moment) && run.fault.seconds > 0)
    entries.push([run.healedAt, 'the fault ends']);
  return entries
    .filter(([time]) => time <= moment)
    .sort(([one], [other]) => one - other)
    .map(([time, text]) => `${clock(time - run.startedAt).padStart(9)}  ${text}`);
}

function clock(time: Micros): string {
  return `${(time / SECOND).toFixed(2)} s`;
}

const ENDINGS = {
  closed: 'closed',
  reset: 'connection reset',
  'stream-reset': 'stream reset',
  'hung-up': 'hung up',
};

function describeExchange({ asked, answer, end }: Exchange, origin: Micros): string {
  const verb = asked.watchList ? 'watch-list' : asked.verb;
  const version = asked.continues
    ? ', next page'
    : asked.resourceVersion < 0
      ? ''
      : ` at ${asked.resourceVersion}`;
  const outcome = [
    answer?.status || 'no answer',
    answer?.retryAfter && `Retry-After: ${answer.retryAfter}`,
    end && `${end.how === 'error' ? `ERROR ${end.status}` : ENDINGS[end.how]} at ${clock(end.at - origin)}`,
  ];
  return `${verb} ${asked.subject}${version} → ${outcome.filter(Boolean).join(', ')}`;
}
