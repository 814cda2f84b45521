import { expect, test } from 'vitest';
import { commandArbitraries } from '../../properties/scenarios/commands.ts';
import { richSetup } from '../../properties/scenarios/testing/generator-checks.ts';
import { atMostUsual } from '../../properties/scenarios/likelihood.ts';
import { COMMAND_TYPES } from '../../model/commands.ts';
import { likeliest, smallest } from './shrink.ts';

const arbitraries = commandArbitraries(richSetup(), COMMAND_TYPES);
const wait = (seconds) => ({ type: 'wait', seconds });
const grow = (percent) => ({ type: 'add-nodes', percent });
const loss = (percent, seconds) => ({ type: 'packet-loss', percent, seconds });
const total = ({ commands }, type, field) =>
  commands.filter((command) => command.type === type).reduce((sum, command) => sum + command[field], 0);

const shrinkingBy = (fails, isSpent = () => false) => ({
  arbitraries,
  isSpent,
  fails: async (trial) => fails(trial),
});

async function shrunk(commands, fleet, fails) {
  const trial = { seed: 1, fleet, commands };
  return smallest(await likeliest(trial, trial, shrinkingBy(fails)), shrinkingBy(fails));
}

test('commands, values and the fleet all reach their least', async () => {
  const fails = (trial) => trial.fleet >= 37 && total(trial, 'packet-loss', 'percent') >= 4;
  const least = await shrunk([wait(3), grow(5), loss(30, 60), wait(9), grow(1)], 400, fails);
  expect(least).toEqual({ seed: 1, fleet: 37, commands: [loss(5, 1)] });
});

test('waits that are needed together become one', async () => {
  const { commands } = await shrunk(
    [wait(5), grow(1), wait(7), wait(3)],
    9,
    (trial) => total(trial, 'wait', 'seconds') >= 15,
  );
  expect(commands).toEqual([wait(15)]);
});

test('waits are not joined past their range', async () => {
  const { commands } = await shrunk(
    [wait(120), wait(70)],
    9,
    (trial) => total(trial, 'wait', 'seconds') >= 190,
  );
  expect(commands).toEqual([wait(120), wait(70)]);
});

test('fewer commands come before a smaller fleet', async () => {
  const fails = (trial) => trial.fleet * trial.commands.length >= 200;
  expect(await shrunk(Array(5).fill(grow(1)), 400, fails)).toEqual({
    seed: 1,
    fleet: 200,
    commands: [grow(1)],
  });
});

test('a command that shrinking made needless is removed', async () => {
  const fails = (trial) =>
    total(trial, 'packet-loss', 'seconds') > 0 && (trial.fleet < 10 || trial.commands.length === 2);
  expect((await shrunk([grow(1), loss(1, 1)], 400, fails)).commands).toEqual([loss(1, 1)]);
});

test('with its work spent it still removes commands, and tries nothing twice', async () => {
  const tried = [];
  const fails = (trial) => tried.push(JSON.stringify(trial)) && total(trial, 'packet-loss', 'percent') > 0;
  const trial = { seed: 1, fleet: 400, commands: [grow(1), loss(30, 60), wait(1)] };
  expect(
    await smallest(
      trial,
      shrinkingBy(fails, () => true),
    ),
  ).toEqual({ seed: 1, fleet: 400, commands: [loss(30, 60)] });
  expect(new Set(tried).size).toBe(tried.length);
});

test('two commands are taken in another order when they do what four did', async () => {
  const fails = ({ commands }) =>
    commands.length === 4 || commands.map(({ type }) => type).join() === 'packet-loss,add-nodes';
  const { commands } = await shrunk([grow(1), wait(1), wait(120), loss(1, 1)], 40, fails);
  expect(commands).toEqual([loss(1, 1), grow(1)]);
});

test('at full size a fault is made a usual one if that is enough, and otherwise left as it is', async () => {
  const trial = { seed: 1, fleet: 400, commands: [grow(1), loss(50, 120)] };
  const needing = (percent) =>
    likeliest(
      trial,
      trial,
      shrinkingBy((each) => total(each, 'packet-loss', 'percent') >= percent),
    );
  expect(await needing(1)).toEqual({ ...trial, commands: [atMostUsual(loss(50, 120))] });
  expect((await needing(1)).commands).not.toEqual([loss(50, 120)]);
  expect(await needing(50)).toEqual({ ...trial, commands: [loss(50, 120)] });
});
