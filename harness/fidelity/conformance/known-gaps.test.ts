import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCli, scratchFolder } from '../../cli/testing/run-cli.ts';
import { recorded } from './testing/recorded.ts';

const discovers = recorded<object, { outcomes: object[] }>('storage-episodes')[17];
const stalled = recorded<object, { trace: object[] }>('client-traces')[64];

function verify(...rows: object[]) {
  const file = scratchFolder()('rows.jsonl');
  writeFileSync(file, rows.map((row) => JSON.stringify(row)).join('\n'));
  return runCli('verify-model', '--recordings', file);
}

const withOutcome = (step: number, outcome: object) => ({
  ...discovers,
  observed: { outcomes: discovers.observed.outcomes.with(step, outcome) },
});

test('known gaps are shown and fail nothing, but are no matches', async () => {
  const { status, stdout } = await verify(discovers, stalled, recorded('client-traces')[0]);
  expect(stdout).toContain('is a known gap: steps[3]: the model has no discovery; 8 of 9 steps match');
  expect(stdout).toContain('is a known gap: trace[4].gap: the recording stalled');
  expect(stdout).toMatch(/storage-episode +0 of 1, 1 unsupported\nclient-trace +1 of 2, 1 unsupported/);
  expect(stdout).toMatch(/best of several attempts.*\nThe model matches 1 of 3 rows/);
  expect(status).toBe(0);
});

test.each([
  [
    'another row with a step that has no answer',
    withOutcome(3, { rootStatus: 500 }),
    'is not supported: steps[3]',
  ],
  [
    'a difference beside such a step',
    withOutcome(8, { status: 500, stores: [] }),
    'outcomes[8].status: expected 500',
  ],
  ['another row with the same stall', { ...stalled, kubernetes: '1.34.4' }, 'trace[4].gap: expected 1.23'],
])('%s fails', async (_, row, shown) => {
  const { status, stdout } = await verify(row);
  expect(stdout).toContain(shown);
  expect(status).toBe(1);
});
