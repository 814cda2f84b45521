/** Building a process and its callers from a client's setup. Nothing here sends anything. */
import { randomStream } from '../kernel/random.ts';
import { nodeName, select } from '../objects/select.ts';
import { NONE, UNSTORED_RESOURCES, type Purpose, type Unstored } from '../protocol.ts';
import type { ClientSetup, InformerSetup, Target } from '../setup.ts';
import { LEASES, resourceNamed } from './built-in.ts';
import { clientOf, processOf, type ClientWorld, type Loop, type Process, type Role } from './fleet.ts';
import { blankInformer } from './informer-state.ts';
import { NODE_CONTROLLER_REQUESTS } from './node-controller.ts';
import { fullBucket } from './pacing.ts';
import { copyWeights } from './weights.ts';
import { emptyQueue } from './work-queue.ts';

const PURPOSES: Readonly<Record<Role, Purpose>> = {
  informer: 'informer',
  poll: 'poll',
  write: 'write',
  worker: 'reconcile',
  'node-lease': 'node-lease',
  'node-status': 'write',
  'leader-lease': 'leader-lease',
  'node-controller': 'write',
  'open-loop': 'write',
  discovery: 'discovery',
  'token-request': 'token-request',
  'token-review': 'token-review',
};

export type Identity = Pick<ClientSetup, 'user' | 'groups'>;

/** A process under construction. */
interface Site extends Identity {
  readonly world: ClientWorld;
  readonly owner: Process;
  /** Its rate limiters so far, and what each is for. */
  readonly buckets: { readonly scope: string; readonly bucket: number }[];
}

interface LoopPlan {
  readonly role: Role;
  readonly selection: number;
  readonly slot?: number;
  /** In place of its selection's. */
  readonly resource?: string;
  readonly subresource?: string;
  readonly bucket?: number;
  readonly purpose?: Purpose;
  /** How many of its process's callers it stands for. */
  readonly weight?: number;
}

export function substitute(text: string, replica: number): string {
  if (!text.includes('$(')) return text;
  return text.replaceAll('$(NODE_NAME)', nodeName(replica)).replaceAll('$(INDEX)', String(replica));
}

function varies({ namespace, fieldSelector, labelSelector }: Target): boolean {
  return [namespace, fieldSelector, labelSelector].some((text) => text?.includes('$('));
}

/** The selection of the process's next caller. */
function selectionOf({ world, owner }: Site, target: Target): number {
  const { replica } = owner;
  if (replica > 0 && !varies(target)) {
    // The first replica's caller in the same place has it already, which spares thousands of look-ups.
    const { loops, processes, replicas } = world.fleet;
    return loops[processes[replicas[owner.client][0]].loops[owner.loops.length]].caller.selection;
  }
  return select(world.catalog, world.setup.resources, {
    resource: target.resource,
    namespace: substitute(target.namespace ?? '', replica),
    fieldSelector: substitute(target.fieldSelector ?? '', replica),
    labelSelector: substitute(target.labelSelector ?? '', replica),
    matches: target.matches,
  });
}

function named(site: Site, resource: string, namespace = '', name = ''): number {
  const fieldSelector = name === '' ? '' : `metadata.name=${name}`;
  const index = resourceNamed(site.world.setup.resources, resource);
  return selectionOf(site, { resource: index, namespace, fieldSelector });
}

function addBucket(world: ClientWorld, qps: number, burst: number): number {
  return qps > 0 ? world.fleet.buckets.push(fullBucket(qps, burst)) - 1 : NONE;
}

/** A rate that the client sets is shared by all API groups. 0 leaves the profile's, as in client-go. */
function limiterFor(
  { world, owner, buckets }: Site,
  resource: number,
  use: 'cache' | 'client' = 'client',
): number {
  const { qps, burst, profile } = clientOf(world, owner);
  const { requests } = profile;
  const group = !qps && requests.limitPerGroup ? world.setup.resources[resource].group : '';
  const scope = requests.limitPerKind ? `${use} ${resource}` : group;
  const known = buckets.find((entry) => entry.scope === scope);
  if (known) return known.bucket;
  const bucket = addBucket(world, qps || requests.qps, burst || requests.burst);
  buckets.push({ scope, bucket });
  return bucket;
}

function addLoop({ world, owner, user, groups }: Site, plan: LoopPlan): Loop {
  const { role, selection } = plan;
  const { name } = clientOf(world, owner);
  const id = world.fleet.loops.length;
  world.fleet.loops.push({
    caller: {
      id,
      client: name,
      replica: owner.replica,
      process: owner.id,
      user,
      groups: groups.some((group) => group.includes('$('))
        ? groups.map((group) => substitute(group, owner.replica))
        : groups,
      purpose: plan.purpose ?? PURPOSES[role],
      resource: plan.resource ?? world.setup.resources[world.catalog.selections[selection].resource].name,
      subresource: plan.subresource ?? '',
      selection,
      weight: owner.weight * (plan.weight ?? 1),
      processWeight: owner.weight,
    },
    role,
    client: owner.client,
    slot: plan.slot ?? 0,
    bucket: plan.bucket ?? NONE,
    token: 0,
    request: null,
    sent: false,
    repeats: 0,
    deadline: 0,
    failures: 0,
    lacking: 0,
    updating: 0,
    since: 0,
  });
  owner.loops.push(id);
  return world.fleet.loops[id];
}

/** The informers that the client's entry `declared` stands for. */
function addInformers(site: Site, setup: InformerSetup, declared: number): void {
  const selection = selectionOf(site, setup);
  const bucket = limiterFor(site, setup.resource, 'cache');
  for (const weight of copyWeights(site.world, setup.copies ?? 1))
    addInformer(site, declared, { selection, bucket, weight });
}

function addInformer(
  site: Site,
  declared: number,
  { selection, bucket, weight }: Omit<LoopPlan, 'role'>,
): void {
  const { world, owner } = site;
  const { informers, queues, loops } = world.fleet;
  const { duty, profile } = clientOf(world, owner);
  const setup = clientOf(world, owner).informers[declared];
  const loop = addLoop(site, { role: 'informer', selection, slot: informers.length, bucket, weight });
  const { id, resource } = loop.caller;
  const nodeHealth = resource === LEASES ? 'leases' : resource === 'nodes' ? resource : '';
  const shows = duty === 'node-controller' ? nodeHealth : '';
  const queue = setup.reconcile ? queues.length : NONE;
  informers.push(blankInformer({ loop: id, declared, queue, shows, copyOf: NONE }, world.now));
  if (!setup.reconcile) return;

  const { verb, subresource, workers } = setup.reconcile;
  const failures = addBucket(world, profile.workQueue.qps, profile.workQueue.burst);
  const writes = limiterFor(site, setup.resource);
  queues.push(emptyQueue(verb, loops.length, workers, failures));
  for (let worker = 0; worker < workers; worker++) {
    addLoop(site, { role: 'worker', selection, slot: queue, subresource, bucket: writes });
  }
}

/** Heartbeats and leader election have clients of their own, which the rate limit does not touch. */
function addDuties(site: Site): void {
  const { world, owner } = site;
  const { duty, leaderElection, name } = clientOf(world, owner);
  if (leaderElection) {
    const namespace =
      /^system:serviceaccount:([^:]+):/.exec(clientOf(world, owner).user)?.[1] ?? 'kube-system';
    // Replicas contend for one lease, whatever their own namespaces.
    addLoop(site, { role: 'leader-lease', selection: named(site, LEASES, substitute(namespace, 0), name) });
  }
  if (duty === 'kubelet') {
    addLoop(site, { role: 'node-lease', selection: named(site, LEASES, 'kube-node-lease', '$(NODE_NAME)') });
    const selection = named(site, 'nodes', '', '$(NODE_NAME)');
    addLoop(site, { role: 'node-status', selection, subresource: 'status' });
  }
  if (duty === 'node-controller') {
    const own: Site = { ...site, user: 'system:serviceaccount:kube-system:node-controller', buckets: [] };
    NODE_CONTROLLER_REQUESTS.forEach(({ resource, namespace, subresource }, slot) => {
      const bucket = limiterFor(own, resourceNamed(world.setup.resources, resource));
      addLoop(own, {
        role: 'node-controller',
        selection: named(own, resource, namespace),
        slot,
        subresource,
        bucket,
      });
    });
  }
}

function addUnstored(site: Site): void {
  const { tokens, profile } = clientOf(site.world, site.owner);
  const add = (role: Unstored, limited: boolean): void => {
    const selection = named(site, 'pods');
    const bucket = limited ? limiterFor(site, site.world.catalog.selections[selection].resource) : NONE;
    addLoop(site, { role, selection, bucket, ...UNSTORED_RESOURCES[role] });
  };
  if (profile.process.discovery !== 'none') add('discovery', false);
  if (tokens?.requested) add('token-request', true);
  if (tokens?.reviewed) add('token-review', true);
}

function siteOf(
  world: ClientWorld,
  owner: Process,
  { user, groups }: Identity = clientOf(world, owner),
): Site {
  return { world, owner, user: substitute(user, owner.replica), groups, buckets: [] };
}

/** The client's next replica, not yet running. */
export function addProcess(world: ClientWorld, client: number, weight = 1): Process {
  const { processes, replicas } = world.fleet;
  const { name, informers, polls, writes } = world.setup.clients[client];
  const id = processes.length;
  const replica = replicas[client].length;
  replicas[client].push(...Array<number>(weight).fill(id));
  processes.push({
    id,
    client,
    replica,
    weight,
    random: randomStream(world.seed, `client ${name}`, replica),
    loops: [],
    running: false,
    working: false,
    generation: 0,
    startedAt: world.now,
    exits: 0,
    exitCode: 0,
    leaseVersion: NONE,
    leaseSeenAt: 0,
  });
  const site = siteOf(world, processes[id]);
  informers.forEach((informer, declared) => addInformers(site, informer, declared));
  polls.forEach((poll, slot) => {
    const [selection, bucket] = [selectionOf(site, poll), limiterFor(site, poll.resource)];
    addLoop(site, { role: 'poll', selection, slot, bucket });
  });
  writes.forEach((write, slot) => {
    const [selection, bucket] = [selectionOf(site, write), limiterFor(site, write.resource)];
    addLoop(site, { role: 'write', selection, slot, subresource: write.subresource, bucket });
  });
  addDuties(site);
  addUnstored(site);
  return processes[id];
}

/** A caller for traffic that waits for nothing, about a whole resource. */
export function addSender(
  world: ClientWorld,
  owner: Process,
  resource: number,
  purpose: Purpose,
  as: Identity,
): Loop {
  const site = siteOf(world, owner, as);
  return addLoop(site, { role: 'open-loop', selection: selectionOf(site, { resource }), purpose });
}

/** A caller for one more copy of an informer's loop. Its slot is the next in `Fleet.informers`. */
export function addCopy(world: ClientWorld, original: Loop): Loop {
  const { caller, bucket } = original;
  const site = siteOf(world, processOf(world, original));
  const slot = world.fleet.informers.length;
  return addLoop(site, { role: 'informer', selection: caller.selection, slot, bucket });
}
