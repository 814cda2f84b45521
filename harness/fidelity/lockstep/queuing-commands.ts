/** Generated episodes of flow control: one small level, and requests that fill it, wait in it and leave it. */
import fc from 'fast-check';
import { playApfEpisode, type WrittenApfStep } from '../conformance/apf-episode.ts';
import { commands, extend, pick, type Commands } from './commands.ts';
import { TENANTS, tenantLevel } from './flow-commands.ts';

const LEAST_LOOKS = 6;
/** From three refusals on, `Retry-After` depends on where the server's seconds begin. */
const MOST_REFUSALS = 2;
const MOST_COMMANDS = 40;

export interface Queuing {
  /** The server remembers a level's refusals by its name, so each play has another. */
  readonly objectsOf: (play: number) => readonly object[];
  readonly steps: readonly WrittenApfStep[];
}

/** How many looks the steps have. Null if the model cannot take them, or chance would decide their outcome. */
export function comparableLooks(
  kubernetes: string,
  objects: readonly object[],
  steps: readonly WrittenApfStep[],
): number | null {
  const { impossibleSteps, looks, reasons = {} } = playApfEpisode(kubernetes, { objects, steps });
  const refusals = Object.values(reasons).reduce((sum, count) => sum + count, 0);
  return impossibleSteps !== undefined || refusals > MOST_REFUSALS ? null : looks.length;
}

class Plan {
  readonly steps: WrittenApfStep[] = [];
  readonly names: string[] = [];
  tried = 0;
  looks = 0;

  constructor(
    private readonly kubernetes: string,
    readonly objects: readonly object[],
    /** With several queues, whose turn is next depends on how long each request ran. */
    readonly isOrdered: boolean,
  ) {}

  /** Adds the step and a look, if the model can take it. */
  offer(step: WrittenApfStep): boolean {
    this.tried++;
    if (comparableLooks(this.kubernetes, this.objects, [...this.steps, step]) === null) return false;
    this.steps.push(step, { op: 'look' });
    this.looks++;
    return true;
  }
}

const send = commands(
  fc.record({ user: fc.constantFrom('heavy', 'heavy', 'light'), count: fc.integer({ min: 1, max: 4 }) }),
  (plan: Plan, { user, count }) => {
    const id = `${user}-${plan.looks}-`;
    const request = { method: 'GET', url: '/api/v1/nodes/n', user, groups: TENANTS };
    if (!plan.offer({ op: 'send', id, count, ...request, seats: 1 })) return;
    for (let number = 1; number <= count; number++) plan.names.push(`${id}${number}`);
  },
);

function ending(op: 'finish' | 'cancel'): Commands<Plan>[number][1] {
  return commands(
    fc.nat(999),
    (plan: Plan, which) => void plan.offer({ op, id: pick(plan.names, which) }),
    (plan) => plan.looks > 1 && (op === 'cancel' || plan.isOrdered),
  );
}

const COMMANDS: Commands<Plan> = [
  [3, send],
  [3, ending('finish')],
  [1, ending('cancel')],
];

const level = fc.record({
  shares: fc.integer({ min: 1, max: 2 }),
  queues: fc.constantFrom(0, 1, 1, 1, 4),
  queueLengthLimit: fc.integer({ min: 1, max: 3 }),
});

export function generateQueuing(kubernetes: string, seed: number): Queuing {
  const [{ shares, queues, queueLengthLimit }] = fc.sample(level, { seed, numRuns: 1, unbiased: true });
  const queuing = { queues, handSize: Math.min(queues, 2), queueLengthLimit };
  const limitResponse = queues === 0 ? { type: 'Reject' } : { type: 'Queue', queuing };
  const objectsOf = (play: number): object[] =>
    tenantLevel(`pool-${seed >>> 0}`, shares, limitResponse, `pool-${seed >>> 0}-${play}`);
  const plan = new Plan(kubernetes, objectsOf(0), queues <= 1);
  extend(plan, COMMANDS, seed, () => plan.looks >= LEAST_LOOKS || plan.tried >= MOST_COMMANDS);
  return { objectsOf, steps: plan.steps };
}
