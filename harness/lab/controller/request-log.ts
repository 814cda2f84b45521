/** Every request of a test, a line each. No body, header or query is in it, since any may hold a secret. */
import { SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { FaultRun } from './fault-run.ts';
import type { Exchange } from './proxy/exchange.ts';
import { titleOf } from './steps.ts';

const LOGGED = [
  'verb',
  'resource',
  'subresource',
  'namespace',
  'name',
  'labelSelector',
  'fieldSelector',
  'limit',
  'watchList',
] as const;

export function printRequestLog(runs: readonly FaultRun[]): string {
  const lines = [{ apiVersion: 'stampede/v1', kind: 'RequestLog' }, ...runs.flatMap(linesOf)];
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

function linesOf({ steps, startedAt, exchanges, happenings }: FaultRun): object[] {
  const scenario = titleOf(steps);
  const time = (at: Micros): number => Number(((at - startedAt) / SECOND).toFixed(3));
  const request = ({ at, process, asked, answer, end, injected }: Exchange): { at: number } => {
    const sent = Object.fromEntries(LOGGED.map((field) => [field, asked[field]]));
    const got = { injected, retryAfter: answer?.retryAfter, end: end?.how, errorEvent: end?.status };
    return {
      ...{ scenario, at: time(at), process },
      ...(asked.verb === null && { path: asked.url.split('?')[0] }),
      ...Object.fromEntries(Object.entries({ ...sent, ...got }).filter(([, value]) => value)),
      ...(asked.resourceVersion >= 0 && { resourceVersion: asked.resourceVersion }),
      ...(answer && { status: answer.status, answeredAt: time(answer.at) }),
      ...(end && { endedAt: time(end.at) }),
    };
  };
  const told = happenings.map(({ at, text }) => ({ scenario, at: time(at), step: text }));
  return [...told, ...exchanges.map(request)].sort((one, other) => one.at - other.at);
}
