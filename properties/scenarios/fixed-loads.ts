/** The fixed set's floods, storms and bursts: at each rate, behind herds, and on slow stores. */
import { kindOf, type AnyKind, type Command } from '../../model/commands.ts';
import type { Amount } from '../../model/faults/fields.ts';
import type { Setup } from '../../model/setup.ts';
import { amountsOf, possible } from './commands.ts';
import { isWidest, takesOneServer, untilItTells, type Faults } from './fixed-faults.ts';
import { roundNumbers } from './round-number.ts';

/** Seconds: a usual restart, and the minute in which backed-off clients return. */
const THROUGH_A_RESTART = 90;
const SPIKES = [1, 3];

/** A load hurts most before flow control has lent it seats, and whom it hits is a matter of rate and timing. */
export function loadsAtEveryRate({ setup, kinds, commandsOf }: Faults, kind: AnyKind): Command[][] {
  const churn = kinds
    .flatMap((each) => commandsOf(each, 'usual').slice(0, 1))
    .filter((command) => kindOf(command).load?.(command).of === 'writes');
  return commandsOf(kind, 'usual')
    .flatMap((command) => atHigherRates(setup, command))
    .map((load) => [load, ...churn]);
}

/** Every kind of load behind a herd: the clients that wait for a server's slowest caches, or all as they return. */
export function loadsBehindHerds(faults: Faults): Command[][] {
  const { setup, kinds, commandsOf } = faults;
  const strongest = kinds.flatMap((kind) => commandsOf(kind, 'max'));
  const herds = strongest.filter((command) =>
    'downSeconds' in command ? isWidest(command) : bringsEveryoneBack(command),
  );
  const bursts = strongest.filter((command) => 'writes' in command);
  const loads = [...fastestLoads(faults).map((load) => [load]), bursts].filter((some) => some.length > 0);
  return herds.flatMap((herd) => loads.map((some) => [herd, ...untilItTells(setup, herd), ...some]));
}

/**
 * A flood that is under way when servers come back meets a level that has lent its seats, until the next
 * adjustment. So the servers turn ready at two different times.
 */
export function floodsThroughRestarts(faults: Faults): Command[][] {
  const usual = usualCommands(faults);
  const restarts = usual.flatMap((command) =>
    'downSeconds' in command && isWidest(command)
      ? [command, { ...command, extraFillSeconds: command.extraFillSeconds / 2 }]
      : [],
  );
  const floods = usual
    .filter((command) => 'listsPerSecond' in command)
    .flatMap((flood) => atHigherRates(faults.setup, { ...flood, seconds: THROUGH_A_RESTART }).slice(1, 3));
  return restarts.flatMap((restart) => floods.map((flood) => [restart, flood]));
}

/** After the shortest outage nobody has backed off, so the herd is at its densest when it meets a storm. */
export function stormsThroughRestarts({ kinds, commandsOf }: Faults): Command[][] {
  const strongest = kinds.flatMap((kind) => commandsOf(kind, 'max'));
  const restarts = strongest.filter((command) => 'downSeconds' in command).filter(isWidest);
  return strongest
    .filter((command) => 'eventsPerSecond' in command)
    .flatMap((storm) => restarts.map((restart) => [storm, { ...restart, downSeconds: 1 }]));
}

/** A server that is just back cannot yet price lists, and the leaders beside it have no other to go to. */
export function floodsAfterOneRestart(faults: Faults): Command[][] {
  const { setup, kinds, commandsOf } = faults;
  const restarts = usualCommands(faults).filter(takesOneServer);
  const floods = kinds
    .flatMap((kind) => commandsOf(kind, 'max').slice(0, 1))
    .filter((command) => 'listsPerSecond' in command)
    .flatMap((flood) => atHigherRates(setup, flood));
  return restarts.flatMap((restart) =>
    floods.map((flood) => [restart, ...untilItTells(setup, restart), flood]),
  );
}

/** A second or three of a load are over before flow control adjusts, and leave the calm to show what they broke. */
export function spikes(faults: Faults): Command[][] {
  const herds = usualCommands(faults).filter(bringsEveryoneBack).slice(-1);
  return usualCommands(faults)
    .filter((command) => 'listsPerSecond' in command)
    .flatMap((flood) => SPIKES.map((seconds) => atHigherRates(faults.setup, { ...flood, seconds })[0]))
    .flatMap((spike) => [[spike], ...herds.map((herd) => [spike, herd])]);
}

/** A store that is only slow excuses little, and lets a load hold its seats until everyone starts. */
export function herdsOnSlowStores(faults: Faults): Command[][] {
  const usual = usualCommands(faults);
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
export function burstsOnSlowStores(faults: Faults): Command[][] {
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

/** Under loss a list keeps its seats for as long as it trickles out. Too much loss is an outage. */
export function floodsUnderLoss({ setup, kinds, commandsOf }: Faults): Command[][] {
  const typical = kinds.flatMap((kind) => commandsOf(kind, 'typical'));
  const floods = typical.filter((command) => 'beside' in command);
  return typical
    .filter(({ type }) => type === 'packet-loss')
    .flatMap((loss) => atHigherAmounts(setup, loss, (name) => name !== 'seconds').slice(1))
    .flatMap((loss) => floods.map((flood) => [loss, flood]));
}

/** Slow enough for a level to fill before it has taken back the seats that it lent. */
export function loadsOnSlowStores(faults: Faults): Command[][] {
  return faults.kinds
    .flatMap((kind) => faults.commandsOf(kind, 'typical'))
    .filter(slowsAStore)
    .flatMap((slowing) => fastestLoads(faults).map((load) => [slowing, load]));
}

function usualCommands({ kinds, commandsOf }: Faults): Command[] {
  return kinds.flatMap((kind) => commandsOf(kind, 'usual'));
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
