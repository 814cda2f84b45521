import { SECOND } from '../../kernel/units.ts';
import { releaseOf, type ReleaseName } from '../../versions.ts';
import { flowOf } from '../classify.ts';
import { flowControlConfig, type FlowControlConfig } from '../config.ts';
import { groupsOf } from '../identity.ts';
import * as apf from '../limiter.ts';
import { FLOW_CONTROL_API_VERSION as apiVersion, type FlowSchema, type PriorityLevel } from '../objects.ts';
import { parseRequest } from '../request-url.ts';
import { ONE_SEAT, type Work } from '../work.ts';

export interface Pool {
  shares: number;
  /** 0 for a Reject level. */
  queues?: number;
  handSize?: number;
  queueLengthLimit?: number;
  lendablePercent?: number;
  borrowingLimitPercent?: number;
}

export function priorityLevel(name: string, pool: Pool): PriorityLevel {
  const { shares, queues = 1, handSize = 1, queueLengthLimit = 50, lendablePercent = 0 } = pool;
  const limited = {
    nominalConcurrencyShares: shares,
    lendablePercent,
    borrowingLimitPercent: pool.borrowingLimitPercent ?? 0,
    limitResponse:
      queues === 0
        ? { type: 'Reject' as const }
        : { type: 'Queue' as const, queuing: { queues, handSize, queueLengthLimit } },
  };
  return {
    apiVersion,
    kind: 'PriorityLevelConfiguration',
    metadata: { name },
    spec: { type: 'Limited', limited },
  };
}

export const ALL_RESOURCES = {
  verbs: ['*'],
  apiGroups: ['*'],
  resources: ['*'],
  clusterScope: true,
  namespaces: ['*'],
};
export const groupSubject = (name: string) => ({ kind: 'Group' as const, group: { name } });

/** By default it sends all resource requests of the group `tenants` to the level `pool`. */
export function flowSchema(name: string, spec: Partial<FlowSchema['spec']> = {}): FlowSchema {
  return {
    apiVersion,
    kind: 'FlowSchema',
    metadata: { name },
    spec: {
      priorityLevelConfiguration: { name: 'pool' },
      matchingPrecedence: 600,
      distinguisherMethod: { type: 'ByUser' },
      rules: [{ subjects: [groupSubject('tenants')], resourceRules: [ALL_RESOURCES] }],
      ...spec,
    },
  };
}

/** The defaults and a level `pool`, on a server where one share is one seat. */
export function poolConfig(pool: Pool, release: ReleaseName = '1.34'): FlowControlConfig {
  return flowControlConfig({
    release: releaseOf(release),
    levels: [priorityLevel('pool', pool)],
    schemas: [flowSchema('tenants')],
    maxRequestsInflight: 245 + pool.shares,
    maxMutatingRequestsInflight: 0,
  });
}

export function flowFor(
  config: FlowControlConfig,
  user: string,
  groups = ['tenants'],
  request = 'GET /api/v1/pods',
) {
  const [method, url] = request.split(' ');
  return flowOf(config, parseRequest(method, url).attributes, { name: user, groups: groupsOf(user, groups) });
}

export const wide = (initialSeats: number): Work => ({ ...ONE_SEAT, initialSeats });

/** A limiter with a clock. Requests are numbered from 0 as they are sent. */
export class Server {
  now = 0;
  sent = 0;
  readonly config: FlowControlConfig;
  readonly limiter: apf.Limiter;

  constructor(config: FlowControlConfig) {
    this.config = config;
    this.limiter = apf.createLimiter(config, 0);
  }

  level(name = 'pool') {
    return this.limiter.levels[this.config.levels.findIndex((level) => level.name === name)];
  }

  get startedIds() {
    return this.limiter.started.map((grant) => grant.id);
  }

  send(user: string, count = 1, work = ONE_SEAT, groups?: string[]) {
    const flow = flowFor(this.config, user, groups)!;
    return Array.from({ length: count }, () =>
      apf.admit(this.limiter, this.config, this.now, this.sent++, flow, work),
    );
  }

  finish(id: number) {
    return apf.finish(
      this.limiter,
      this.config,
      this.now,
      this.limiter.started.find((grant) => grant.id === id)!,
    );
  }

  /** Finishes everything in the order started, a second apart. */
  drain() {
    for (const grant of this.limiter.started) {
      this.now += SECOND;
      this.finish(grant.id);
    }
  }

  adjust() {
    this.now += apf.ADJUSTMENT_PERIOD;
    apf.adjustLimits(this.limiter, this.config, this.now);
  }
}
