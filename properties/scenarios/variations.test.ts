import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMMAND_TYPES } from '../../model/commands.ts';
import { commandArbitraries } from './commands.ts';
import { MAX_COMMANDS } from './sequences.ts';
import { expectInRange, richSetup } from './testing/generator-checks.ts';
import { variations } from './variations.ts';

const setup = richSetup();
const varied = (commands, allowed = COMMAND_TYPES) =>
  fc.sample(variations(commands, commandArbitraries(setup, allowed), setup), { seed: 1, numRuns: 200 });
const wait = { type: 'wait', seconds: 3 };
const outage = { type: 'etcd-outage', store: 'core', mode: 'dead', seconds: 20 };
const refill = {
  type: 'reinitialize-cache',
  resource: 'widgets.example.com',
  servers: 'all',
  extraFillSeconds: 0,
};

test('a variation is stronger, or has one more fault after one that was there', () => {
  const all = varied([wait, outage]);
  all.flat().forEach(expectInRange);
  const stronger = all.filter(({ length }) => length === 2);
  const lengths = stronger.map(([, { seconds }]) => seconds);
  expect([Math.min(...lengths), Math.max(...lengths)]).toEqual([20, 90]);
  for (const commands of stronger)
    expect(commands).toEqual([wait, { ...outage, seconds: expect.any(Number) }]);

  const met = all.filter(({ length }) => length > 2);
  expect(met).not.toEqual([]);
  for (const [first, second, ...rest] of met) {
    expect([first, second]).toEqual([wait, outage]);
    expect(rest.filter(({ type }) => type !== 'wait')).toHaveLength(1);
  }
});

test('it stays within what can happen, what is allowed and the longest scenario', () => {
  const all = varied([refill], ['reinitialize-cache', 'restart-clients']);
  expect(Math.max(...all.map(([{ extraFillSeconds }]) => extraFillSeconds))).toBe(1);
  expect(new Set(all.flat().map(({ type }) => type))).toEqual(
    new Set(['wait', 'reinitialize-cache', 'restart-clients']),
  );
  expect(new Set(varied(Array(MAX_COMMANDS).fill(outage)).map(({ length }) => length))).toEqual(
    new Set([MAX_COMMANDS]),
  );
});

test('a scenario with no fault stays as it is', () => {
  for (const commands of varied([wait])) expect(commands).toEqual([wait]);
});
