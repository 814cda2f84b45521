import { expect, test } from 'vitest';
import type { InjectedFault, Outcome } from './client-trace-row.ts';
import { checkClientTrace } from './client-trace.ts';
import { UnsupportedRow } from './row.ts';
import { recorded } from './testing/recorded.ts';

const rows = recorded<{ client: string; version: string; fault: InjectedFault }, Outcome>('client-traces');
const keyOf = ({ input }: (typeof rows)[number]) => `${input.client} ${input.version} ${input.fault.name}`;
const copyOf = (key: string) => structuredClone(rows.find((row) => keyOf(row) === key)!);

test('every row matches but one, whose watch came 1.23 s after its list', { timeout: 60_000 }, () => {
  const found = rows.flatMap((row) => checkClientTrace(row).map(({ field }) => `${keyOf(row)}: ${field}`));
  expect(found).toEqual(['client-node-restart 1.4.0 list-404: trace[4].gap']);
});

const LIST_500 = 'client-go-informer 1.34.3 list-500';
const LEASE_500 = 'client-go-leader 1.34.3 lease-500';

test.each<[string, string, (observed: Outcome) => unknown]>([
  [LIST_500, 'reaction', (observed) => (observed.reaction = 'relist')],
  [LIST_500, 'converged', (observed) => (observed.converged = false)],
  [LIST_500, 'hotLoop', (observed) => (observed.hotLoop = true)],
  [LIST_500, 'openWatches', (observed) => (observed.openWatches = 2)],
  [LIST_500, 'requests', (observed) => (observed.requests += 2)],
  [LIST_500, 'faulted', (observed) => (observed.faulted -= 1)],
  [LIST_500, 'exited', (observed) => (observed.exited = { code: 1, at: 3 })],
  [LIST_500, 'trace[1].limit', (observed) => delete observed.trace[1].limit],
  [LIST_500, 'trace[1].gap', (observed) => (observed.trace[1].at = 0.5)],
  [LIST_500, 'trace[2].gap', (observed) => (observed.trace[2].at = 5.2)],
  [LEASE_500, 'exited.code', (observed) => (observed.exited = { code: 0, at: 11.5 })],
  [LEASE_500, 'exited.at', (observed) => (observed.exited = { code: 1, at: 15 })],
  [LEASE_500, 'exited', (observed) => (observed.exited = false)],
  [LEASE_500, 'trace[10].verb', (observed) => (observed.trace[10].verb = 'put-lease')],
  ['kopf 1.44.6 delete-then-410', 'noticedDelete', (observed) => (observed.noticedDelete = true)],
  ['kopf 1.44.6 watch-500-long', 'requests', (observed) => (observed.requests += 1)],
  [
    'kopf 1.44.6 list-429-retry-after-7',
    'honoursRetryAfter',
    (observed) => (observed.honoursRetryAfter = 'never'),
  ],
  ['client-node-restart 1.4.0 refused', 'trace[0].gap', (observed) => (observed.trace[0].at = 12.1)],
])('%s with a corrupted %s differs', (key, field, corrupt) => {
  const row = copyOf(key);
  corrupt(row.observed);
  expect(checkClientTrace(row).map((difference) => difference.field)).toContain(field);
});

test.each([
  [{ client: 'kubectl-get' }, 'there is no profile for the client kubectl-get'],
  [{ version: '1.12.0' }, 'client-go has no version "1.12.0"'],
  [{ fault: { name: 'new', from: 'steady', garble: true } }, 'input.fault.garble: unknown field'],
])('a row with %o is unsupported', (input, message) => {
  const row = copyOf(LIST_500);
  const check = () => checkClientTrace({ ...row, input: { ...row.input, ...input } });
  expect(check).toThrow(UnsupportedRow);
  expect(check).toThrow(message);
});
