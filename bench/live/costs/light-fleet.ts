/**
 * The model's own clients against real servers, in their own encodings. They throw away what they are
 * sent, so they take little of the machine however large the cluster is.
 */
import type { ClientHttp2Stream } from 'node:http2';
import { DrillClock } from '../../../harness/lab/drill/clock.ts';
import type { ApiClient } from '../../../harness/lab/servers/client.ts';
import type { User } from '../../../harness/lab/servers/credentials.ts';
import { ignoreError } from '../../../harness/lab/servers/loopback.ts';
import { queryText } from '../../../harness/lab/servers/query.ts';
import {
  clientWorld,
  onClientTimer,
  receive,
  restartClients,
  startSteady,
} from '../../../model/clients/index.ts';
import type { ClientTimerKind, ClientWorld } from '../../../model/clients/index.ts';
import { takeDue, type Clock } from '../../../model/kernel/agenda.ts';
import { emptyView } from '../../../model/objects/view.ts';
import { isWrite, NONE, reply, type ApiRequest, type Caller, type Message } from '../../../model/protocol.ts';
import type { ClientSetup, Setup } from '../../../model/setup.ts';
import { drain, get, patchStream, type Drained } from './requests.ts';
import type { Rig } from './rig.ts';
import { nameOf, nodeName, type Stored } from './seed.ts';

const PUMP_MS = 100;

/** Its node controller sees no leases here, and would take every node for lost. */
function worldOf(setup: Setup, seed: number): ClientWorld {
  const clients = setup.clients.map((client) =>
    client.duty === 'node-controller' ? { ...client, duty: undefined } : client,
  );
  return clientWorld({ ...setup, clients }, seed);
}

function userOf({ user, groups }: Caller): User {
  return { name: user, groups: user.startsWith('system:node:') ? ['system:nodes'] : groups };
}

/** Everyone who needs a token. */
export function usersOf(setup: Setup): User[] {
  const world = worldOf(setup, 0);
  startSteady(world, []);
  return [...new Map(world.fleet.loops.map(({ caller }) => [caller.user, userOf(caller)])).values()];
}

export class LightFleet {
  /** By server: whether the balancer sends it new connections. */
  readonly ready: boolean[] = [];
  private readonly world: ClientWorld;
  private readonly clock = new DrillClock();
  private readonly connections = new Map<number, ApiClient>();
  private readonly open = new Map<number, ClientHttp2Stream>();
  private revision = 0;
  private balanced = 0;
  private pump?: NodeJS.Timeout;

  /** `stored` is by resource name. */
  constructor(
    private readonly rig: Rig,
    setup: Setup,
    private readonly stored: ReadonlyMap<string, Stored>,
  ) {
    this.world = worldOf(setup, 1);
  }

  /** With `broken`, their watches have just been cut. Otherwise they are opened. */
  async start(broken: boolean): Promise<void> {
    const { world, rig } = this;
    this.revision = await rig.keys.revision();
    const watches = startSteady(
      world,
      world.setup.resources.map(() => this.revision),
    );
    // Or a watch could resume across the restart, as it can only on an etcd that nobody writes to.
    await rig.keys.put([{ key: Buffer.from('/started'), value: Buffer.from('now') }]);
    this.clock.start();
    for (const request of watches) {
      if (broken) this.hear({ kind: 'watch-end', at: 0, request, how: 'reset', status: 0, cause: '' });
      else this.send(request, true);
    }
    this.pump = setInterval(() => {
      this.hear();
      rig.keys.revision().then((revision) => (this.revision = revision), ignoreError);
    }, PUMP_MS);
  }

  restart(client: string): void {
    restartClients(this.world, client);
    this.hear();
  }

  stop(): void {
    clearInterval(this.pump);
    this.open.clear();
    for (const connection of this.connections.values()) connection.close();
  }

  private hear(message?: Message): void {
    const world = this.world as ClientWorld & Clock<ClientTimerKind>;
    const now = this.clock.now();
    for (let timer = takeDue(world, now); timer !== undefined; timer = takeDue(world, now)) {
      onClientTimer(world, timer as Parameters<typeof onClientTimer>[1]);
      this.passOn();
    }
    world.now = now;
    if (message) receive(world, { ...message, at: now });
    this.passOn();
    world.observations.length = 0;
  }

  private passOn(): void {
    for (const sent of this.world.outbox.splice(0)) {
      if (sent.kind === 'request') this.send(sent, false);
      else {
        this.open.get(sent.request.id)?.close();
        this.open.delete(sent.request.id);
      }
    }
  }

  private send(request: ApiRequest, adopted: boolean): void {
    const { revision } = this;
    const stream = this.streamFor(request);
    this.open.set(request.id, stream);
    const tell = (message: Message): void => (this.open.has(request.id) ? this.hear(message) : undefined);
    stream.on('response', (headers) => {
      if (request.verb !== 'watch' || headers[':status'] !== 200 || adopted) return;
      tell(reply(0, request, 0, { status: 200 }));
      if (request.sendInitialEvents)
        tell({ kind: 'initial-events', at: 0, request, revision, view: emptyView() });
    });
    void drain(stream).then((drained) => {
      if (drained.status === 0 || drained.cut) this.connections.delete(request.caller.process);
      tell(endOf(request, drained, revision, adopted));
      this.open.delete(request.id);
    });
  }

  private streamFor(request: ApiRequest): ClientHttp2Stream {
    const { caller, verb } = request;
    const { catalog, setup } = this.world;
    const client = setup.clients.find(({ name }) => name === caller.client) as ClientSetup;
    const connection = this.connectionOf(caller);
    const { object, node, filtered, resource } = catalog.selections[caller.selection];
    const stored = this.stored.get(caller.resource);
    const { objects } = setup.resources[resource];
    const name = stored && nameOf(stored, (object === NONE ? request.id : Math.abs(object)) % objects);
    const url = stored?.url ?? `/api/v1/${caller.resource}`;
    if (isWrite(verb)) return patchStream(connection, `${url}/${name}`);
    if (verb === 'get') return get(connection, `${url}/${name}`, client.profile.requests);
    const pinned =
      object !== NONE ? `metadata.name=${name}` : node !== NONE && `spec.nodeName=${nodeName(node)}`;
    const query = queryText({
      watch: verb === 'watch',
      fieldSelector: pinned || (filtered && 'metadata.name!=absent'),
      resourceVersion: request.resourceVersion,
      resourceVersionMatch: request.match,
      // Only the cache, which ignores it, is ever asked for a limit with version 0.
      limit: request.resourceVersion === 0 && request.limit,
      sendInitialEvents: request.sendInitialEvents,
      allowWatchBookmarks: request.bookmarks,
    });
    return get(connection, `${url.replace('/namespaces/default', '')}?${query}`, client.profile.requests);
  }

  private connectionOf(caller: Caller): ApiClient {
    const { rig, connections } = this;
    const known = connections.get(caller.process);
    if (known) return known;
    const direct = this.world.setup.bypassBalancer.includes(caller.client);
    const choices = rig.servers.filter((_, index) => direct || this.ready[index]);
    const { url } = choices[(direct ? caller.replica : this.balanced++) % choices.length] ?? rig.servers[0];
    connections.set(caller.process, rig.connect(userOf(caller), { url }));
    return this.connectionOf(caller);
  }
}

function endOf(request: ApiRequest, drained: Drained, revision: number, adopted: boolean): Message {
  const { status, retryAfter, cut, start } = drained;
  if (request.verb === 'watch' && (status === 200 || adopted)) {
    if (start.includes('too old resource version'))
      return { kind: 'watch-end', at: 0, request, how: 'error', status: 410, cause: 'expired' };
    return { kind: 'watch-end', at: 0, request, how: cut ? 'reset' : 'closed', status: 0, cause: '' };
  }
  if (status === 0 || (status === 200 && cut))
    return reply(0, request, NONE, { status: 0, cause: status === 0 ? 'refused' : 'reset' });
  return reply(0, request, 0, { status, retryAfter, revision, view: emptyView() });
}
