/**
 * The simulator with one apiserver and no clients, driven by hand as the real one was when the
 * recordings were made. Every answer comes from the transitions that a search runs.
 */
import { advance } from '../../../model/advance.ts';
import { commit } from '../../../model/apiserver/commit.ts';
import { restart } from '../../../model/apiserver/lifecycle.ts';
import { isListening, type Server } from '../../../model/apiserver/server.ts';
import type { Cache } from '../../../model/cache/cache.ts';
import { compact, publishCompaction } from '../../../model/etcd/compaction.ts';
import { takeRevision } from '../../../model/etcd/space.ts';
import { indexNamed } from '../../../model/faults/conditions.ts';
import { MILLISECOND, MINUTE, type Micros } from '../../../model/kernel/units.ts';
import { select } from '../../../model/objects/select.ts';
import type { Observation, ObservationKind, ObservationOf } from '../../../model/observations.ts';
import {
  apiRequest,
  NONE,
  type ApiRequest,
  type Reply,
  type RequestOptions,
  type Verb,
} from '../../../model/protocol.ts';
import type { Setup, Target } from '../../../model/setup.ts';
import { initialState } from '../../../model/state.ts';
import type { World } from '../../../model/world.ts';
import { parseCluster } from '../../config/cluster/load.ts';
import { resolveCluster } from '../../config/cluster/resolve.ts';

export interface Asker extends Omit<Target, 'resource'> {
  readonly resource: string;
  /** By default an administrator, whom flow control never holds up. */
  readonly user?: string;
  readonly groups?: readonly string[];
}

const POLL_PERIOD = 2 * MILLISECOND;

export function labSetup(cluster: Record<string, unknown>): Setup {
  const { setup } = resolveCluster(parseCluster({ nodes: 1, ...cluster }));
  return { ...setup, serverCount: 1, clients: [] };
}

export class ModelLab {
  readonly world: World;
  private requests = 0;

  constructor(setup: Setup) {
    this.world = initialState(setup, 0);
  }

  get server(): Server {
    return this.world.servers[0];
  }

  indexOf(resource: string): number {
    return indexNamed(this.world.setup.resources, resource);
  }

  cacheOf(resource: string): Cache | null {
    return this.server.caches[this.indexOf(resource)];
  }

  selectionOf({ resource, ...target }: Asker): number {
    return select(this.world.catalog, this.world.setup.resources, {
      ...target,
      resource: this.indexOf(resource),
    });
  }

  /** Sends a request straight to the server, ready or not. */
  send(asker: Asker, verb: Verb, options: RequestOptions = {}): ApiRequest {
    const { resource, user = 'admin', groups = asker.user === undefined ? ['system:masters'] : [] } = asker;
    const id = this.requests++;
    const selection = this.selectionOf(asker);
    const caller = {
      id,
      client: user,
      replica: 0,
      process: 0,
      user,
      groups,
      resource,
      subresource: '',
      selection,
    };
    const request = apiRequest(id, this.world.now, { ...caller, purpose: 'poll' }, verb, options);
    this.world.connections[0] = isListening(this.server) ? 0 : NONE;
    this.world.outbox.push(request);
    this.wait(0);
    return request;
  }

  /** The answer, or undefined if none has come `patience` after the request was sent. */
  answerTo(request: ApiRequest, patience: Micros): Reply | undefined {
    this.waitUntil(() => this.seen('response', request).length > 0, request.at + patience - this.world.now);
    return this.seen('response', request).at(0);
  }

  /** What has been observed of one request so far. */
  seen<Kind extends ObservationKind>(kind: Kind, { id }: ApiRequest): ObservationOf<Kind>[] {
    const about = (seen: Observation): seen is ObservationOf<Kind> =>
      seen.kind === kind && 'request' in seen && seen.request?.id === id;
    return this.world.observations.filter(about);
  }

  wait(length: Micros): void {
    advance(this.world, this.world.now + Math.max(0, Math.round(length)));
  }

  waitUntil(done: () => boolean, patience: Micros): boolean {
    const deadline = this.world.now + patience;
    for (
      let period = POLL_PERIOD;
      !done() && this.world.now < deadline;
      period = Math.min(2 * period, 100 * MILLISECOND)
    ) {
      this.wait(Math.min(period, deadline - this.world.now));
    }
    return done();
  }

  /** A write by someone else, to an object of the resource. Returns its revision. */
  write(resource: string, object: number): number {
    const index = this.indexOf(resource);
    return commit(this.world, index, object, this.world.setup.resources[index].objectBytes, true);
  }

  /** A write to some resource that nobody is looking at. Returns its revision. */
  writeOther(store = 0): number {
    return takeRevision(this.world.stores[store], 0, 1);
  }

  /** Compacts past every earlier write. An apiserver's compaction is also made known to the caches. */
  compact(by: 'apiserver' | 'etcd', index = 0): void {
    const store = this.world.stores[index];
    compact(store, this.writeOther(index), store.supersededBytes);
    if (by === 'apiserver') publishCompaction(store, this.world.now);
  }

  /** Kills the server and starts it. Says whether it came up; every cache but those `held` is then warm. */
  restart(held: readonly string[] = []): boolean {
    restart(this.world, this.server, { graceful: false, downFor: 0, extraFill: 0, upgrade: false });
    // It listens at this very moment if it can, and its fills have not yet begun.
    this.wait(this.world.setup.server.startupTime);
    if (!isListening(this.server)) return false;
    for (const cache of held.map((resource) => this.cacheOf(resource))) if (cache) cache.fillHeld = true;
    return this.waitUntil(
      () => this.server.caches.every((cache) => !cache || cache.ready || cache.fillBlocked),
      MINUTE,
    );
  }
}
