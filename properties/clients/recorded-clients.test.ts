/** The client properties against what real libraries sent, with the noise of real clocks. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { UNSET } from '../../model/protocol.ts';
import { call, caller, judge, watchEnd, type History } from '../testing/history.ts';
import { backoffOnFailure } from './backoff-on-failure.ts';
import { noRetryStorm } from './no-retry-storm.ts';
import { retryAfterHonored } from './retry-after-honored.ts';
import { terminalErrorsStop } from './terminal-errors-stop.ts';

interface Step {
  at: number;
  verb: string;
  resourceVersion: string;
  status: number;
  retryAfter?: number;
  errorEvent?: number;
}
interface Row {
  input: { client: string; fault: { name: string; retryAfter?: number } };
  observed: { trace: Step[]; honoursRetryAfter: string | null };
}

const rows: Row[] = readFileSync(new URL('../../recordings/client-traces.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

function historyOf({ observed }: Row): History {
  return observed.trace.map(({ at, verb, resourceVersion, status, retryAfter, errorEvent }) => {
    const options = {
      resourceVersion: { unset: UNSET, '0': 0 }[resourceVersion] ?? 7,
      sendInitialEvents: verb === 'watch-list',
    };
    const exchange = call(
      at,
      caller(),
      verb.startsWith('watch') ? 'watch' : 'list',
      { status, retryAfter, took: 0 },
      options,
    );
    return [exchange, errorEvent === undefined ? [] : watchEnd(at, exchange[0], 'error', errorEvent)];
  });
}

test("client-go's informers break none of the rules on retrying", () => {
  const informers = rows.filter(({ input }) => input.client === 'client-go-informer');
  for (const property of [noRetryStorm, retryAfterHonored, terminalErrorsStop, backoffOnFailure]) {
    const findings = informers.map((row) => judge(property, historyOf(row)));
    expect(findings.flatMap(({ violations }) => violations)).toEqual([]);
    expect(findings.filter(({ exercised }) => exercised).length).toBeGreaterThan(5);
  }
});

test('retry-after-honored fails exactly the clients that were recorded never to wait', () => {
  const told = rows.filter(
    ({ input }) => (input.fault.retryAfter ?? 0) > 1 && input.client !== 'client-go-leader',
  );
  const failed = told.filter((row) => judge(retryAfterHonored, historyOf(row)).violations.length > 0);
  expect(failed).toEqual(told.filter(({ observed }) => observed.honoursRetryAfter === 'never'));
  expect(failed.length).toBeGreaterThan(2);
});
