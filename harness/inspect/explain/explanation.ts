/** What `kube-stampede explain` finds out about a cluster. `-o json` prints it as it is. */
import type { LevelConfig } from '../../../model/apf/config.ts';
import { chanceOfCoveredHand } from '../../../model/apf/odds.ts';
import { idleLimits } from '../../../model/apf/seats.ts';
import { widestList } from '../../../model/apf/work.ts';
import type { Setup } from '../../../model/setup.ts';
import type { Release } from '../../../model/versions.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import { resolveCluster } from '../../config/cluster/resolve.ts';
import { movesBetween, type Move } from './client-requests.ts';
import { explainRequest, type Question, type RequestExplanation } from './request.ts';

export const HEAVY_FLOWS = [1, 4, 16];

export interface LevelExplanation extends LevelConfig {
  /** Its limit on a server with no load. */
  readonly idle: number;
  readonly widestList: number;
  /** Empty for a level that does not queue. */
  readonly coveredHand: readonly { readonly heavyFlows: number; readonly chance: number }[];
  readonly flowSchemas: readonly string[];
}

export interface ClusterExplanation {
  readonly name?: string;
  readonly kubernetesVersion: string;
  readonly evidence: Release['evidence'];
  readonly priorityAndFairness: boolean;
  readonly totalSeats: number;
  readonly levels: readonly LevelExplanation[];
  readonly request?: RequestExplanation;
}

export interface Explanation extends ClusterExplanation {
  readonly apiVersion: 'stampede/v1';
  readonly kind: 'Explanation';
  readonly baseline?: ClusterExplanation;
  /** With a baseline: the requests of this cluster's clients that it puts in another level. */
  readonly moves?: readonly Move[];
}

export function explain(
  cluster: Cluster,
  { baseline, question }: { baseline?: Cluster; question?: Question } = {},
): Explanation {
  const { setup } = resolveCluster(cluster);
  const own = {
    apiVersion: 'stampede/v1',
    kind: 'Explanation',
    ...explainCluster(cluster, setup, question),
  } as const;
  if (!baseline) return own;
  const before = resolveCluster(baseline).setup;
  return {
    ...own,
    baseline: explainCluster(baseline, before, question),
    moves: movesBetween(before.server.flowControl, setup),
  };
}

function explainCluster(cluster: Cluster, setup: Setup, question?: Question): ClusterExplanation {
  const { behavior, flowControl } = setup.server;
  const idle = idleLimits(flowControl);
  return {
    name: cluster.name,
    kubernetesVersion: behavior.release.name,
    evidence: behavior.release.evidence,
    priorityAndFairness: flowControl.enabled,
    totalSeats: flowControl.totalSeats,
    levels: flowControl.levels.map((level, index) => ({
      ...level,
      idle: idle[index],
      widestList: flowControl.enabled ? widestList(behavior, level) : 1,
      coveredHand: (level.type === 'queue' ? HEAVY_FLOWS : []).map((heavyFlows) => ({
        heavyFlows,
        chance: chanceOfCoveredHand(level.queues, level.handSize, heavyFlows),
      })),
      flowSchemas: flowControl.schemas
        .filter((schema) => schema.level === index)
        .map(({ object }) => object.metadata.name),
    })),
    request: question && explainRequest(cluster, setup, question),
  };
}
