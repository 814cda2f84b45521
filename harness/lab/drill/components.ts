/** The real scheduler and controller manager: kept running as a kubelet would, and followed in the audit log. */
import { COMPONENT_NAMES, LEASES } from '../../../model/clients/built-in.ts';
import type { Fleet } from '../../../model/clients/index.ts';
import { waitAfter } from '../../../model/clients/pacing.ts';
import { randomStream } from '../../../model/kernel/random.ts';
import type { Micros } from '../../../model/kernel/units.ts';
import type { FinalState, ProcessSeen } from '../../../model/observations.ts';
import { apiRequest, reply, UNSET, VERBS, type Caller, type Reply } from '../../../model/protocol.ts';
import type { ClientSetup, Setup } from '../../../model/setup.ts';
import type { Component, Lab } from '../servers/lab.ts';
import { SOME_PAGE, soleCaller, UNSEEN_STATE } from '../servers/unseen.ts';
import type { Child } from '../servers/workspace.ts';
import { AuditTail, type Audited } from './audit-tail.ts';
import type { DrillClock } from './clock.ts';

export const COMPONENTS: readonly Component[] = COMPONENT_NAMES;

interface Supervised {
  readonly name: Component;
  readonly client: ClientSetup;
  child: Child;
  exits: number;
  /** Null while it runs. */
  restartAt: Micros | null;
}

export class Components {
  readonly audit: AuditTail;
  readonly lives: ProcessSeen[] = [];
  private readonly setup: Setup;
  private readonly supervised: Supervised[];
  private readonly callers = new Map<string, Caller>();

  /** The lab must keep an audit log. Numbers go on from those of the herd's `fleet`. */
  constructor(
    private readonly lab: Lab,
    private readonly urlFor: (client: string) => string,
    private readonly clock: DrillClock,
    { setup, components }: { setup: Setup; components: readonly Component[] },
    private readonly fleet: Fleet,
  ) {
    this.setup = setup;
    this.audit = new AuditTail(lab.auditLog);
    this.supervised = setup.clients.flatMap((client) => {
      const name = components.find((real) => real === client.name);
      return name ? [{ name, client, child: this.spawn(name), exits: 0, restartAt: null }] : [];
    });
  }

  /** Until each holds its lease and watches pods. */
  async started(signal?: AbortSignal): Promise<void> {
    for (const { name, child } of this.supervised) {
      await child.awaitStart(() => {
        this.audit.read();
        return signal?.aborted === true || this.watchOf(name, 'pods') !== undefined;
      });
    }
  }

  /** Call it often. */
  supervise(): void {
    const at = this.clock.now();
    this.audit.read();
    for (const one of this.supervised) {
      const { exit } = one.child;
      const process = this.processOf(one.name);
      const life = { kind: 'process', at, client: one.name, replica: 0, process } as const;
      if (exit !== null && one.restartAt === null) {
        const { restartDelay } = one.client.profile.process;
        one.restartAt = at + waitAfter(restartDelay, one.exits++, randomStream(0, one.name), 0);
        this.lives.push({ ...life, state: 'exited', exitCode: exit.code ?? 1 });
      } else if (one.restartAt !== null && at >= one.restartAt) {
        one.child = this.spawn(one.name);
        one.restartAt = null;
        this.lives.push({ ...life, state: 'started', exitCode: 0 });
      }
    }
  }

  /** The informers that the model gives them, each with its open watch. */
  informers(): { name: Component; resource: string; running: boolean; watch?: Audited }[] {
    return this.supervised.flatMap(({ name, client, child }) =>
      client.informers.map((informer) => {
        const resource = this.setup.resources[informer.resource].name;
        return { name, resource, running: child.exit === null, watch: this.watchOf(name, resource) };
      }),
    );
  }

  finalStates(at: Micros): FinalState[] {
    return this.informers().map(({ name, resource, running, watch }) => {
      const caller = this.callerOf(name, resource, 'watch');
      return { ...UNSEEN_STATE, at, caller, running, watching: watch !== undefined };
    });
  }

  /** The answers to their requests for the cluster's resources, since the clock started. */
  replies(): { reply: Reply; namespace: string }[] {
    const { clock, fleet, setup } = this;
    return this.audit.requests.flatMap((audited, index) => {
      const { component, resource, namespace, query, status, at, answeredAt } = audited;
      const verb = VERBS.find((known) => known === audited.verb);
      if (!verb || clock.at(at) < 0 || !setup.resources.some(({ name }) => name === resource)) return [];
      const caller = this.callerOf(component, resource, verb);
      const request = apiRequest(fleet.nextRequest + index, clock.at(at), caller, verb, {
        resourceVersion: Number(query.get('resourceVersion') || UNSET),
        limit: Number(query.get('limit')),
        continue: query.has('continue') ? SOME_PAGE : null,
        sendInitialEvents: query.get('sendInitialEvents') === 'true',
      });
      return { reply: reply(clock.at(answeredAt), request, 0, { status }), namespace };
    });
  }

  private callerOf(client: Component, resource: string, verb: string): Caller {
    const reads = verb === 'list' || verb === 'watch';
    const purpose = reads ? 'informer' : resource === LEASES ? 'leader-lease' : 'write';
    const key = `${client} ${resource} ${purpose}`;
    const known = {
      client,
      user: `system:${client}`,
      process: this.processOf(client),
      purpose,
      resource,
    } as const;
    const caller = this.callers.get(key) ?? soleCaller(this.fleet.loops.length + this.callers.size, known);
    this.callers.set(key, caller);
    return caller;
  }

  private processOf(name: Component): number {
    return this.fleet.processes.length + COMPONENTS.indexOf(name);
  }

  private watchOf(name: Component, resource: string): Audited | undefined {
    return [...this.audit.watches.values()].find(
      (one) => one.component === name && one.resource === resource,
    );
  }

  private spawn(name: Component): Child {
    return this.lab.startComponent(name, [`--master=${this.urlFor(name)}`]);
  }
}
