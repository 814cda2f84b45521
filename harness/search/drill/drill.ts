import type { Property } from '../../../properties/property.ts';
import { listed } from '../../../text/words.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import type { Scenario } from '../../config/cluster/scenario-file.ts';
import { releasesFrom } from '../../config/cluster/release.ts';
import { outcomesOf } from '../../result/outcomes.ts';
import type { Result, Verdict } from '../../result/result.ts';
import { replayOn, type Supervision } from '../replay.ts';
import { IN_THIS_THREAD, type Runner } from '../runner.ts';
import { type DrillPlan, drillScenario } from './script.ts';

export interface DrillOptions extends DrillPlan, Supervision {
  /** Only a drill in another thread can be interrupted, or tell its progress. */
  readonly runner?: Runner;
  readonly properties?: readonly Property[];
  /** Uses the exact simulation even if the fast one leaves no doubt. */
  readonly exact?: boolean;
}

/** The drill on the model, at the cluster's full size. */
export async function drill(cluster: Cluster, options: DrillOptions): Promise<Result> {
  const { properties, upgradeTo, signal, onTime, runner = IN_THIS_THREAD } = options;
  const scenario = drillScenario(cluster, options);
  const simulation = options.exact ? 'exact' : 'confirmed';
  const result = await replayOn(runner, scenario, { properties, signal, onTime, simulation });
  const upgrade = upgradeTo === undefined ? [] : upgradeNotes(result.kubernetesVersion, upgradeTo);
  const notes = [...upgrade, ...(result.notes ?? [])];
  return {
    ...result,
    command: 'drill',
    ...(result.complete && result.timeline && { outcomes: outcomesOf(result.timeline, scenario.commands) }),
    ...(notes.length > 0 && { notes }),
    verdicts: result.verdicts.map((verdict) => withCounterexample(verdict, scenario, result)),
  };
}

function upgradeNotes(from: string, to: string): string[] {
  const skipped = releasesFrom(from, to).slice(1, -1);
  return [
    `Each apiserver comes back as ${to}. Clients keep their release.`,
    ...(skipped.length > 0
      ? [`This skips ${listed(skipped, Infinity)}. Kubernetes supports an upgrade by one release at a time.`]
      : []),
  ];
}

/** The drill itself is the counterexample, unshrunk. Its timeline is the result's own. */
function withCounterexample(verdict: Verdict, scenario: Scenario, { story }: Result): Verdict {
  if (verdict.status !== 'violated' || !story) return verdict;
  const commands = scenario.commands.length;
  return {
    ...verdict,
    counterexample: { commands, scenario: { ...scenario, violates: verdict.property }, story },
  };
}
