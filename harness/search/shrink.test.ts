import { expect, test } from 'vitest';
import { commandArbitraries } from '../../properties/scenarios/commands.ts';
import { richSetup } from '../../properties/scenarios/testing/generator-checks.ts';
import { COMMAND_TYPES } from '../../model/commands.ts';
import { shrink } from './shrink.ts';

const arbitraries = commandArbitraries(richSetup(), COMMAND_TYPES);
const wait = (seconds) => ({ type: 'wait', seconds });
const grow = (percent) => ({ type: 'add-nodes', percent });
const loss = (percent, seconds) => ({ type: 'packet-loss', percent, seconds });
const total = ({ commands }, type, field) =>
  commands.filter((command) => command.type === type).reduce((sum, command) => sum + command[field], 0);

const shrunk = (commands, fleet, fails, isSpent = () => false) =>
  shrink(
    { seed: 1, fleet, commands },
    { arbitraries, fullFleet: 400, isSpent, fails: async (trial) => fails(trial) },
  );

test('commands, values and the fleet all reach their least', async () => {
  const fails = (trial) => trial.fleet >= 37 && total(trial, 'packet-loss', 'percent') >= 4;
  const smallest = await shrunk([wait(3), grow(5), loss(30, 60), wait(9), grow(1)], 400, fails);
  expect(smallest).toEqual({ seed: 1, fleet: 37, commands: [loss(5, 1)] });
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

test('a larger fleet is taken when it needs fewer commands', async () => {
  const fails = (trial) => trial.fleet * trial.commands.length >= 200;
  expect(await shrunk(Array(5).fill(grow(1)), 40, fails)).toEqual({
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
  const smallest = await shrunk([grow(1), loss(30, 60), wait(1)], 400, fails, () => true);
  expect(smallest).toEqual({ seed: 1, fleet: 400, commands: [loss(30, 60)] });
  expect(new Set(tried).size).toBe(tried.length);
});

test('two commands are taken in another order when they do what four did', async () => {
  const fails = ({ commands }) =>
    commands.length === 4 || commands.map(({ type }) => type).join() === 'packet-loss,add-nodes';
  const { commands } = await shrunk([grow(1), wait(1), wait(120), loss(1, 1)], 40, fails);
  expect(commands).toEqual([loss(1, 1), grow(1)]);
});
