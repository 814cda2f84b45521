/** The real scheduler and controller manager: kept running as a kubelet would, and followed in the audit log. */
import { LEASES } from '../../../model/clients/built-in.ts';
import { waitAfter } from '../../../model/clients/pacing.ts';
import { randomStream } from '../../../model/kernel/random.ts';
import type { Micros } from '../../../model/kernel/units.ts';
import type { FinalState, ProcessSeen } from '../../../model/observations.ts';
import {
  apiRequest,
  reply,
  UNSET,
  VERBS,
  type Caller,
  type Reply,
  type Verb,
} from '../../../model/protocol.ts';
import type { ClientSetup, Setup } from '../../../model/setup.ts';
import { emptyView } from '../../../model/objects/view.ts';
import type { Component, Lab } from '../servers/lab.ts';
import { awaitStart, type Child } from '../servers/workspace.ts';
import { AuditTail, type Audited } from './audit-tail.ts';
import type { DrillClock } from './clock.ts';

export const COMPONENTS: readonly Component[] = ['kube-scheduler', 'kube-controller-manager'];

export function isComponent(name: string): name is Component {
  return COMPONENTS.includes(name as Component);
}

/** The first numbers that the herd has not used. */
export interface FreeNumbers {
  readonly caller: number;
  readonly process: number;
  readonly request: number;
}

interface Supervised {
  readonly name: Component;
  readonly client: ClientSetup;
  child: Child;
  exits: number;
  /** Null while it runs. */
  restartAt: Micros | null;
}

/** The monitors ask only whether there is a token. */
const SOME_PAGE = { revision: 0, offset: 0, keys: 0, view: emptyView() };

export class Components {
  readonly audit: AuditTail;
  private readonly supervised: Supervised[];
  private readonly lives: Pick<ProcessSeen, 'at' | 'client' | 'state' | 'exitCode'>[] = [];
  private readonly callers = new Map<string, Caller>();

  /** `url` is the balancer's. The lab must keep an audit log. */
  constructor(
    private readonly lab: Lab,
    private readonly url: string,
    private readonly clock: DrillClock,
    private readonly setup: Setup,
  ) {
    this.audit = new AuditTail(lab.auditLog ?? '');
    this.supervised = setup.clients.flatMap((client) => {
      const { name } = client;
      return isComponent(name) ? [{ name, client, child: this.spawn(name), exits: 0, restartAt: null }] : [];
    });
  }

  /** Until each holds its lease and watches pods. */
  async started(signal?: AbortSignal): Promise<void> {
    for (const { name, child } of this.supervised) {
      await awaitStart(child, () => {
        this.audit.read();
        return Promise.resolve(signal?.aborted === true || this.watchOf(name, 'pods') !== undefined);
      });
    }
  }

  /** Call it often. */
  supervise(): void {
    const at = this.clock.now();
    this.audit.read();
    for (const one of this.supervised) {
      const exit = one.child.exit();
      if (exit !== null && one.restartAt === null) {
        const { restartDelay } = one.client.profile.process;
        one.restartAt = at + waitAfter(restartDelay, one.exits++, randomStream(0, one.name), 0);
        this.lives.push({ at, client: one.name, state: 'exited', exitCode: exit.code ?? 1 });
      } else if (one.restartAt !== null && at >= one.restartAt) {
        one.child = this.spawn(one.name);
        one.restartAt = null;
        this.lives.push({ at, client: one.name, state: 'started', exitCode: 0 });
      }
    }
  }

  /** The informers that the model gives them, each with its open watch. */
  informers(): { name: Component; resource: string; running: boolean; watch?: Audited }[] {
    return this.supervised.flatMap(({ name, client, child }) =>
      client.informers.map((informer) => {
        const resource = this.setup.resources[informer.resource].name;
        return { name, resource, running: child.exit() === null, watch: this.watchOf(name, resource) };
      }),
    );
  }

  processes(free: FreeNumbers): ProcessSeen[] {
    return this.lives.map((life) => ({
      kind: 'process',
      ...life,
      replica: 0,
      process: free.process + COMPONENTS.indexOf(life.client as Component),
    }));
  }

  /** What they hold cannot be seen from outside. */
  finalStates(at: Micros, free: FreeNumbers): FinalState[] {
    return this.informers().map(({ name, resource, running, watch }) => ({
      kind: 'final-state',
      at,
      caller: this.callerOf(name, resource, 'watch', free),
      running,
      watching: watch !== undefined,
      view: null,
      expected: null,
      unreconciled: 0,
    }));
  }

  /** The answers to their requests for the cluster's resources, since the clock started. */
  replies(free: FreeNumbers): { reply: Reply; namespace: string }[] {
    const declared = new Set(this.setup.resources.map(({ name }) => name));
    return this.audit.requests
      .filter(
        ({ at, resource, verb }) =>
          this.clock.at(at) >= 0 && declared.has(resource) && VERBS.includes(verb as Verb),
      )
      .map(({ component, resource, namespace, query, status, at, answeredAt, ...audited }, index) => {
        const verb = audited.verb as Verb;
        const caller = this.callerOf(component, resource, verb, free);
        const request = apiRequest(free.request + index, this.clock.at(at), caller, verb, {
          resourceVersion: Number(query.get('resourceVersion') || UNSET),
          limit: Number(query.get('limit')),
          continue: query.has('continue') ? SOME_PAGE : null,
          sendInitialEvents: query.get('sendInitialEvents') === 'true',
        });
        return { reply: reply(this.clock.at(answeredAt), request, 0, { status }), namespace };
      });
  }

  private callerOf(client: Component, resource: string, verb: Verb, free: FreeNumbers): Caller {
    const reads = verb === 'list' || verb === 'watch';
    const purpose = reads ? 'informer' : resource === LEASES ? 'leader-lease' : 'write';
    const key = `${client} ${resource} ${purpose}`;
    const id = free.caller + this.callers.size;
    const caller = this.callers.get(key) ?? {
      ...{ id, client, replica: 0, process: free.process + COMPONENTS.indexOf(client) },
      ...{ user: `system:${client}`, groups: [], purpose, resource, subresource: '', selection: id },
    };
    this.callers.set(key, caller);
    return caller;
  }

  private watchOf(name: Component, resource: string): Audited | undefined {
    return [...this.audit.watches.values()].find(
      (one) => one.component === name && one.resource === resource,
    );
  }

  private spawn(name: Component): Child {
    return this.lab.startComponent(name, [`--master=${this.url}`]);
  }
}
