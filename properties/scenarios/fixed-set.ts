/** The scenarios that every search plays at full size, whatever its seed. They follow from what the faults declare. */
import { ADJUSTMENT_PERIOD } from '../../model/apf/limiter.ts';
import { kindOf, type AnyKind, type Command, type CommandType } from '../../model/commands.ts';
import type { Amount } from '../../model/faults/fields.ts';
import { MINUTE, SECOND } from '../../model/kernel/units.ts';
import type { Setup } from '../../model/setup.ts';
import { amountsOf, applicableKinds, commandAt, possible } from './commands.ts';
import { distinctChoices } from './distinct-choices.ts';
import { rarityOf } from './likelihood.ts';
import { roundNumbers } from './round-number.ts';
import { aimedLike, withItsTrigger } from './sequences.ts';

type Mark = 'usual' | 'typical' | 'max';

/** Seconds from one step of a pile-up to the next. A server that is cut off gives stale lists only in its first moments. */
const MOMENTS = [0.25, 0.1, 0.15, 0.5];

/** The faults that a cluster can meet, each at its distinct targets. */
interface Faults {
  readonly setup: Setup;
  readonly kinds: readonly AnyKind[];
  commandsOf(kind: AnyKind, mark: Mark): Command[];
}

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
    ...herdsOnSlowStores(faults),
    ...burstsOnSlowStores(faults),
    ...returnsDuringRestarts(faults),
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

/** A load hurts most before flow control has lent it seats, and whom it hits is a matter of rate and timing. */
function loadsAtEveryRate({ setup, kinds, commandsOf }: Faults, kind: AnyKind): Command[][] {
  const churn = kinds
    .flatMap((each) => commandsOf(each, 'usual').slice(0, 1))
    .filter((command) => kindOf(command).load?.(command).of === 'writes');
  return commandsOf(kind, 'usual')
    .flatMap((command) => atHigherRates(setup, command))
    .map((load) => [load, ...churn]);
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

/** Every kind of load behind a herd: the clients that wait for a server's slowest caches, or all as they return. */
function loadsBehindHerds(faults: Faults): Command[][] {
  const { setup, kinds, commandsOf } = faults;
  const strongest = kinds.flatMap((kind) => commandsOf(kind, 'max'));
  const herds = strongest.filter((command) =>
    'downSeconds' in command ? isWidest(command) : bringsEveryoneBack(command),
  );
  const bursts = strongest.filter((command) => 'writes' in command);
  const loads = [...fastestLoads(faults).map((load) => [load]), bursts].filter((some) => some.length > 0);
  return herds.flatMap((herd) => loads.map((some) => [herd, ...untilItTells(setup, herd), ...some]));
}

/** A store that is only slow excuses little, and lets a load hold its seats until everyone starts. */
function herdsOnSlowStores(faults: Faults): Command[][] {
  const usual = faults.kinds.flatMap((kind) => faults.commandsOf(kind, 'usual'));
  const herds = usual.filter(bringsEveryoneBack).slice(-1);
  return usual
    .filter(slowsAStore)
    .flatMap((slowing) =>
      fastestLoads(faults).flatMap((load) =>
        herds.map((herd): Command[] => [slowing, load, { type: 'wait', seconds: 1 }, herd]),
      ),
    );
}

/** Too slow a store is an outage, and too fast a one shows nothing. What lies between depends on the cluster. */
function burstsOnSlowStores(faults: Faults): Command[][] {
  const bursts = faults.kinds
    .flatMap((kind) => faults.commandsOf(kind, 'max'))
    .filter((command) => 'writes' in command)
    .map((burst) => ({ ...burst, seconds: 1 }));
  return faults.kinds
    .filter(({ metBy }) => metBy?.includes('write-burst'))
    .flatMap((kind) => faults.commandsOf(kind, 'typical'))
    .flatMap((slowing) => atHigherAmounts(faults.setup, slowing, (name) => name !== 'seconds'))
    .flatMap((slowing) => bursts.map((burst) => [slowing, burst]));
}

/** The servers that are left take every client at once, and keep them. */
function returnsDuringRestarts({ kinds, commandsOf }: Faults): Command[][] {
  const usual = kinds.flatMap((kind) => commandsOf(kind, 'usual'));
  const restarts = [...usual, ...kinds.flatMap((kind) => commandsOf(kind, 'max'))].filter(
    (command) => 'downSeconds' in command && command.servers === 'rolling' && isAbrupt(command),
  );
  return restarts.flatMap((restart) => usual.filter(bringsEveryoneBack).map((herd) => [restart, herd]));
}

function slowsAStore(command: Command): boolean {
  const outage = kindOf(command).outage?.(command);
  return outage?.of === 'store' && outage.delay !== undefined;
}

function fastestLoads({ setup, kinds, commandsOf }: Faults): Command[] {
  return kinds
    .flatMap((kind) => commandsOf(kind, 'usual').slice(0, 1))
    .flatMap((command) => atHigherRates(setup, command).slice(0, 1));
}

function bringsEveryoneBack(command: Command): boolean {
  if (command.type === 'drop-watches') return command.client === undefined && !command.reset;
  return command.type === 'restart-clients' && command.client === undefined;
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

/** The others have to carry its clients meanwhile. */
function takesOneServer(command: Command): boolean {
  const outage = kindOf(command).outage?.(command);
  return outage?.of === 'server' && outage.server !== undefined && isAbrupt(command);
}

function isAbrupt(command: Command): boolean {
  return !('graceful' in command && command.graceful);
}

function atHigherRates(setup: Setup, command: Command): Command[] {
  return atHigherAmounts(setup, command, (_, { limit }) => limit === 'rate');
}

/** At every other round number from the most down to the usual. */
function atHigherAmounts(
  setup: Setup,
  command: Command,
  varies: (name: string, amount: Amount) => boolean,
): Command[] {
  return amountsOf(kindOf(command))
    .filter(([name, amount]) => varies(name, amount))
    .flatMap(([name, { usual, max }]) =>
      roundNumbers({ min: usual, max })
        .toReversed()
        .filter((_, place) => place % 2 === 0)
        .map((rate) => possible({ ...command, [name]: rate }, setup)),
    );
}

/** Pairs are many, so of the faults that can hit one server or all, only the latter open one. */
function isWidest(command: Command): boolean {
  return !('servers' in command) || (command.servers === 'all' && isAbrupt(command));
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

/** A restart tells when its servers are back, and an outage once something has been missed. */
function untilItTells({ server }: Setup, first: Command): Command[] {
  if ('downSeconds' in first)
    return [{ type: 'wait', seconds: first.downSeconds + Math.ceil(server.startupTime / SECOND) }];
  return 'seconds' in first ? [{ type: 'wait', seconds: Math.ceil(first.seconds / 3) }] : [];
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
    // A lasting load goes on for as long as the fault, and flow control gets the time to lend it seats.
    if ('seconds' in one) {
      const seconds =
        'extraFillSeconds' in first ? Math.max(one.seconds, first.extraFillSeconds) : one.seconds;
      return [
        { ...one, seconds },
        { type: 'wait', seconds: ADJUSTMENT_PERIOD / SECOND + moment },
      ];
    }
    return [...aimedAt(first, candidates), { type: 'wait', seconds: moment }];
  });
  return [first, ...('downSeconds' in first ? untilItTells(setup, first) : []), ...steps.slice(0, -1)];
}
