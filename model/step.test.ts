import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMMAND_TYPES } from './commands.ts';
import { commandArbitraries } from '../properties/scenarios/commands.ts';
import type { Command } from './commands.ts';
import { MINUTE, SECOND } from './kernel/units.ts';
import type { Observation } from './observations.ts';
import { run } from './run.ts';
import { initialState } from './state.ts';
import { step } from './step.ts';
import { observe, restartOf, smallSetup, wait } from './testing/clusters.ts';

const CLUSTER = {
  nodes: 2,
  apiServers: { count: 2 },
  budgets: { convergeWithin: '20s' },
  resources: {
    'widgets.example.com': { objects: 5, writesPerSecond: 0.1 },
    'gadgets.example.org': { objects: 5, servedBy: 'aggregated' },
  },
  clients: [
    {
      name: 'operator',
      informers: [
        { resource: 'widgets.example.com', reconcile: { verb: 'patch' } },
        { resource: 'gadgets.example.org' },
      ],
    },
  ],
};

/** Drafts are slow, so every length and rate is cut down. */
function brief(command: Command): Command {
  const cut = Object.entries(command).map(([field, value]) => [
    field,
    typeof value === 'number' ? Math.min(value, 4) : value,
  ]);
  return Object.fromEntries(cut) as Command;
}

test.each(['1.30', '1.37'])(
  'on %s, step leaves its input untouched and agrees with run',
  (kubernetesVersion) => {
    const setup = smallSetup({ ...CLUSTER, kubernetesVersion });
    const anyCommand = fc.oneof(...commandArbitraries(setup, COMMAND_TYPES).values()).map(brief);
    const commandLists = fc.array(fc.tuple(anyCommand, fc.constant(wait(1))), { minLength: 4, maxLength: 6 });
    fc.assert(
      fc.property(fc.nat(), commandLists, (seed, pairs) => {
        const commands = pairs.flat();
        let state = initialState(setup, seed);
        const stepped = [...state.observations];
        for (const command of [...commands, { type: 'settle' } as const]) {
          const before = JSON.stringify(state);
          const next = step(state, command);
          expect(JSON.stringify(state)).toBe(before);
          stepped.push(...next.observations);
          state = next;
        }
        const ran: Observation[] = [];
        run({ setup, seed, commands }, { observe: (batch) => ran.push(...batch) });
        expect(JSON.stringify(stepped)).toBe(JSON.stringify(ran));
      }),
      { seed: 1, numRuns: 4 },
    );
  },
);

test('a state in mid-fault survives JSON, and carries on the same', () => {
  const flood: Command = { type: 'list-flood', listsPerSecond: 20, seconds: 8 };
  const state = [restartOf({ servers: 0 }), flood, wait(5.5)].reduce(
    step,
    initialState(smallSetup(CLUSTER), 1),
  );
  const revived = JSON.parse(JSON.stringify(state));
  expect(revived).toEqual(state);
  expect(step(revived, wait(5))).toEqual(step(state, wait(5)));
});

test('the same seed gives the same observations, and another seed others', () => {
  const observed = (seed: number) => JSON.stringify(observe(CLUSTER, [restartOf()], { seed }).all);
  expect(observed(1)).toBe(observed(1));
  expect(observed(1)).not.toBe(observed(2));
});

test('a run says why it ended, and what each command changed', () => {
  const input = { setup: smallSetup(CLUSTER), seed: 1, commands: [restartOf({ servers: 1 }), wait(20)] };
  const ignore = () => undefined;
  const changes: string[][] = [];
  expect(run(input, { observe: ignore, maxEvents: 10 }).ended).toBe('event-bound');
  expect(run(input, { observe: ignore, stopWhen: () => true })).toMatchObject({ ended: 'stopped', now: 0 });
  expect(run(input, { observe: ignore, minDuration: 10 * MINUTE })).toMatchObject({
    ended: 'settled',
    now: 600 * SECOND,
  });
  run(input, { observe: ignore, onChanges: (index, changed) => (changes[index] = changed) });
  expect(changes[0]).toContain('apiserver 1: ready → down');
  expect(changes[1]).toContain('caches of apiserver 1: all cold → warm');
});
