/** The scenarios that every search plays at full size, whatever its seed. They follow from what the faults declare. */
import { ADJUSTMENT_PERIOD } from '../../model/apf/limiter.ts';
import { kindOf, type AnyKind, type Command, type CommandType } from '../../model/commands.ts';
import { MINUTE, SECOND } from '../../model/kernel/units.ts';
import type { Setup } from '../../model/setup.ts';
import { applicableKinds, commandAt } from './commands.ts';
import { distinctChoices } from './distinct-choices.ts';
import { isWidest, takesOneServer, untilItTells, type Faults } from './fixed-faults.ts';
import {
  burstsOnSlowStores,
  floodsAfterOneRestart,
  floodsThroughRestarts,
  floodsUnderLoss,
  herdsOnSlowStores,
  loadsAtEveryRate,
  loadsBehindHerds,
  loadsOnSlowStores,
  spikes,
  stormsThroughRestarts,
} from './fixed-loads.ts';
import { rarityOf } from './likelihood.ts';
import { aimedLike, withItsTrigger } from './sequences.ts';

/** Seconds from one step of a pile-up to the next. A server that is cut off gives stale lists only in its first moments. */
const MOMENTS = [0.25, 0.1, 0.15, 0.5];

/** The likeliest first, so that the first failure of a property is the one that its user would meet. */
export function fixedSet(setup: Setup, allowed: readonly CommandType[]): Command[][] {
  const choices = new Map(
    applicableKinds(setup, allowed)
      .filter(([{ type }]) => type !== 'wait')
      .map(([kind, aims]) => [kind, distinctChoices(setup, kind, aims)]),
  );
  const faults: Faults = {
    setup,
    kinds: [...choices.keys()],
    commandsOf: (kind, mark) =>
      (choices.get(kind) ?? []).map((choice) => commandAt(mark, kind, choice, setup)),
  };
  const scenarios: Command[][] = [
    [{ type: 'wait', seconds: 60 }],
    ...faults.kinds.flatMap((kind) => [
      ...atMarks(faults, kind),
      ...loadsAtEveryRate(faults, kind),
      ...milderPairs(faults, kind),
    ]),
    ...loadsBehindHerds(faults),
    ...floodsThroughRestarts(faults),
    ...stormsThroughRestarts(faults),
    ...floodsAfterOneRestart(faults),
    ...spikes(faults),
    ...floodsUnderLoss(faults),
    ...loadsOnSlowStores(faults),
    ...herdsOnSlowStores(faults),
    ...burstsOnSlowStores(faults),
  ];
  const distinct = new Map(scenarios.map((commands) => [JSON.stringify(commands), commands]));
  return [...distinct.values()].sort((one, other) => rarityOf(one) - rarityOf(other));
}

function kindsMeeting({ kinds }: Faults, { metBy = [] }: AnyKind): AnyKind[] {
  return metBy.flatMap((met) => kinds.filter(({ type }) => type === met));
}

/** A failure is tried again at usual amounts, so only what every cluster meets is played at those too. */
function atMarks(faults: Faults, kind: AnyKind): Command[][] {
  const marks = kind.likelihood === 'routine' ? (['usual', 'max'] as const) : (['max'] as const);
  const dropsWatches = faults.kinds.some(({ type }) => type === 'drop-watches');
  return marks.flatMap((mark) =>
    faults
      .commandsOf(kind, mark)
      .flatMap((first) => [
        dropsWatches ? withItsTrigger(first) : [first],
        ...withWhatMeets(faults, first, mark),
      ]),
  );
}

function withWhatMeets(faults: Faults, first: Command, mark: 'usual' | 'max'): Command[][] {
  const { setup, commandsOf } = faults;
  const others = kindsMeeting(faults, kindOf(first));
  if (others.length === 0 || isUnread(setup, first)) return [];
  const followers = others.map((other) => commandsOf(other, mark === 'max' ? 'typical' : mark));
  if (mark === 'usual' && takesOneServer(first))
    return meetings(setup, first, followers.flat(), mark).map((second) => [first, second]);
  if (!isWidest(first)) return [];
  const pairs = followers
    .flatMap((candidates) => meetings(setup, first, candidates, mark))
    .map((second) => [first, ...untilItTells(setup, first), second]);
  const more =
    mark === 'max'
      ? pileUps(setup, first, followers)
      : others.flatMap((other) => onceItIsBack(setup, first, commandsOf(other, 'typical')));
  return [...pairs, ...more];
}

/** At its strongest a fault is an outage, or gets a server killed. That hides what a milder one does. */
function milderPairs(faults: Faults, kind: AnyKind): Command[][] {
  if (kind.likelihood === 'routine') return [];
  const [first] = faults.commandsOf(kind, 'typical');
  return (
    kindsMeeting(faults, kind)
      .flatMap((other) => aimedAt(first, faults.commandsOf(other, 'typical')))
      // One that lasts is still there when the fault tells.
      .map((second) => [first, ...('seconds' in second ? [] : untilItTells(faults.setup, first)), second])
  );
}

function readersOf({ clients, resources }: Setup, name: string): string[] {
  return clients
    .filter(({ informers, polls }) =>
      [...informers, ...polls].some(({ resource }) => resources[resource].name === name),
    )
    .map((client) => client.name);
}

function isUnread(setup: Setup, command: Command): boolean {
  return 'resource' in command && readersOf(setup, command.resource).length === 0;
}

/** At usual amounts, each client that the first command touches; at the most, everyone at once. */
function meetings(
  setup: Setup,
  first: Command,
  candidates: readonly Command[],
  mark: 'usual' | 'max',
): Command[] {
  const readers =
    'resource' in first ? readersOf(setup, first.resource) : setup.clients.map(({ name }) => name);
  const named = candidates.filter((command) => 'client' in command && readers.includes(command.client ?? ''));
  const routine = candidates.filter((command) => kindOf(command).likelihood === 'routine');
  const chosen = mark === 'max' ? candidates.slice(0, 1) : named.length > 0 ? named : routine.slice(0, 1);
  return chosen.map((command) => aimedLike(first, command));
}

/** One that is aimed like `first`, or one for each resource if `first` names none. */
function aimedAt(first: Command, candidates: readonly Command[]): readonly Command[] {
  return 'resource' in candidates[0] && !('resource' in first)
    ? candidates
    : [aimedLike(first, candidates[0])];
}

/** A server that has just filled its caches cannot yet price lists. The load lasts as long as a request may. */
function onceItIsBack(setup: Setup, first: Command, [load]: readonly Command[]): Command[][] {
  if (!('downSeconds' in first) || !('seconds' in load)) return [];
  const warming: Command = {
    type: 'wait',
    seconds: first.extraFillSeconds + (2 * ADJUSTMENT_PERIOD) / SECOND,
  };
  const lasting = { ...load, seconds: Math.min(setup.server.requestTimeout, MINUTE) / SECOND };
  return [[first, ...untilItTells(setup, first), warming, lasting]];
}

/**
 * Much turns on timing. So a fault that hits no one target gets
 * several, each with one target fewer than the last, and half go for the kubelets alone.
 */
function pileUps(setup: Setup, first: Command, followers: readonly (readonly Command[])[]): Command[][] {
  const isWide = !('client' in first || 'resource' in first || 'store' in first);
  return MOMENTS.slice(0, isWide ? undefined : 1).map((moment, turn) => {
    const varied = followers.map((candidates) => {
      const kubelets = candidates.filter((command) => 'client' in command && command.client === 'kubelet');
      if (turn % 2 === 1 && kubelets.length > 0) return kubelets;
      return candidates.slice(0, Math.max(1, candidates.length - turn));
    });
    return pileUp(setup, first, varied, moment);
  });
}

/** All that meets a fault, as soon as it tells: the worst that the random search could come upon by luck. */
function pileUp(
  setup: Setup,
  first: Command,
  followers: readonly (readonly Command[])[],
  moment: number,
): Command[] {
  const steps = followers.flatMap((candidates): Command[] => {
    const [one] = candidates;
    // A lasting load outlasts the fault, and flow control gets the time to lend it seats.
    if ('seconds' in one) {
      const seconds = 'extraFillSeconds' in first ? one.seconds + first.extraFillSeconds : one.seconds;
      return [
        { ...one, seconds },
        { type: 'wait', seconds: ADJUSTMENT_PERIOD / SECOND + moment },
      ];
    }
    return [...aimedAt(first, candidates), { type: 'wait', seconds: moment }];
  });
  return [first, ...('downSeconds' in first ? untilItTells(setup, first) : []), ...steps.slice(0, -1)];
}
