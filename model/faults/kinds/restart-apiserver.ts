import { duration } from '../../../text/words.ts';
import { restart } from '../../apiserver/lifecycle.ts';
import { MINUTE, seconds, type Micros } from '../../kernel/units.ts';
import type { World } from '../../world.ts';
import { amount, FLAG, optional, server, type ValuesOf } from '../fields.ts';
import type { FaultKind } from '../kind.ts';
import { apiservers, serversNamed, slowestFill, slowestFills } from '../targets.ts';

const fields = {
  servers: server('all', 'rolling'),
  graceful: FLAG,
  downSeconds: amount('duration', { min: 1, max: 30, usual: 10, typical: 5 }),
  extraFillSeconds: amount('duration', { min: 0, max: 90, usual: 10, typical: 30 }),
  bySize: optional(FLAG),
  upgrade: optional(FLAG),
};

type Restart = ValuesOf<typeof fields>;

interface Progress {
  /** The servers whose turn has not come, and those that are not yet back. */
  toRestart: number[];
  awaited: { readonly server: number; readonly starts: number; readonly since: Micros }[];
  endsAt: Micros;
}

/** A rolling restart goes on to the next server when one is ready, or after this long, as kubeadm waits. */
const LONGEST_TURN = 5 * MINUTE;

export const restartApiserver: FaultKind<'restart-apiserver', typeof fields, Progress> = {
  type: 'restart-apiserver',
  fields,
  manual: {
    does: "Restarts one server, all at once, or each in turn. With `bySize`, as in the search, small caches are slowed less. With `upgrade` it comes back as the scenario's `upgradeTo`.",
    excuses: 'Connections that are refused or reset, until the server is ready again.',
  },
  describe({ servers, graceful, upgrade, bySize, downSeconds, extraFillSeconds: extra }) {
    const how = `${graceful ? 'gracefully' : 'kill and'} ${upgrade ? 'upgrade' : 'restart'}`;
    const slower =
      extra > 0 ? `, caches take ${bySize ? 'up to ' : ''}${duration(extra)} longer to fill` : '';
    return `${how} ${apiservers(servers)} (down ${duration(downSeconds)}${slower})`;
  },
  mistake: ({ upgrade }, setup) =>
    upgrade && !setup.upgrade
      ? { field: 'upgrade', message: 'needs upgradeTo, the release that the server comes back as' }
      : undefined,
  likelihood: 'routine',
  // Its caches fill side by side, from one etcd.
  most: (_, { resources }) => ({ extraFillSeconds: slowestFill(resources) }),
  weight: { opens: 10 },
  metBy: ['list-flood', 'add-nodes', 'restart-clients'],
  aims({ servers }) {
    const [all, rolling] = [
      servers.map(() => 'all' as const),
      servers.slice(1).map(() => 'rolling' as const),
    ];
    return [{ servers: [...all, ...all, ...rolling, ...servers], graceful: [false, true], bySize: [true] }];
  },
  unfolds: { begin, isOver },
  outage: ({ servers }) => ({ of: 'server', ...(typeof servers === 'number' && { server: servers }) }),
};

function begin(world: World, command: Restart): Progress {
  const progress = { toRestart: serversNamed(world, command.servers), awaited: [], endsAt: world.now };
  restartNext(world, command, progress);
  return progress;
}

function restartNext(world: World, command: Restart, { toRestart, awaited }: Progress): void {
  const { servers, graceful, downSeconds, extraFillSeconds, bySize, upgrade = false } = command;
  const [downFor, extraFill] = [seconds(downSeconds), seconds(extraFillSeconds)];
  const longestExtraFills = bySize ? slowestFills(world.setup.resources).map(seconds) : [];
  for (const index of toRestart.splice(0, servers === 'rolling' ? 1 : toRestart.length)) {
    awaited.push({ server: index, starts: world.servers[index].starts, since: world.now });
    restart(world, world.servers[index], { graceful, downFor, extraFill, longestExtraFills, upgrade });
  }
}

/** It is over when the last slow cache has had its extra time. */
function isOver(world: World, command: Restart, progress: Progress): boolean {
  progress.awaited = progress.awaited.filter(({ server: index, starts, since }) => {
    const { starts: startsNow, ready, startedAt } = world.servers[index];
    if (startsNow === starts) return true;
    if (progress.toRestart.length > 0 && !ready && world.now - since < LONGEST_TURN) return true;
    progress.endsAt = Math.max(progress.endsAt, startedAt + seconds(command.extraFillSeconds));
    return false;
  });
  if (progress.awaited.length === 0) restartNext(world, command, progress);
  return progress.awaited.length === 0 && world.now >= progress.endsAt;
}
