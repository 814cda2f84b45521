/** A stored result may hold a cluster's secrets, and a report made from it must not publish them again. */
import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../config/cluster/cluster.ts';
import { normalizeFlags } from '../config/cluster/flags/index.ts';
import { wordsBeyond } from '../config/cluster/quotable.ts';
import { redacted } from '../config/cluster/redact.ts';
import type { Scenario } from '../config/cluster/scenario-file.ts';
import type { Verdict } from '../result/result.ts';

export function redactedScenario(scenario: Scenario): Scenario {
  return { ...scenario, cluster: redacted(scenario.cluster) };
}

export function redactedVerdict(verdict: Verdict): Verdict {
  const { counterexample, fullSize, advice } = verdict;
  if (!counterexample) return verdict;
  const scenario = redactedScenario(counterexample.scenario);
  const wordsIn = wordsBeyond(scenario.cluster);
  const flags = hiddenFlags(counterexample.scenario.cluster, scenario.cluster);
  const redactedPatch = (patch: string): string => {
    const lines = patch.split('\n');
    const removed = new Set(lines.filter((line) => /^-(?!-- )/.test(line)).flatMap(wordsIn));
    // What a remedy adds is not in the cluster, but it may also have written the user's lines anew.
    const isSafe = (line: string): boolean =>
      line.startsWith('+')
        ? !flags.some((name) => line.includes(name)) && !wordsIn(line).some((word) => removed.has(word))
        : wordsIn(line).length === 0;
    return lines
      .map((line) =>
        /^(--- |\+\+\+ |@@ |\\|$)/.test(line) || isSafe(line) ? line : `${line[0]}# (not shown)`,
      )
      .join('\n');
  };
  return {
    ...verdict,
    counterexample: { ...counterexample, scenario },
    ...(fullSize && { fullSize: { ...fullSize, scenario: redactedScenario(fullSize.scenario) } }),
    ...(advice && { advice: advice.map((remedy) => ({ ...remedy, change: redactedPatch(remedy.change) })) }),
  };
}

/** The names of the flags that were left out or changed. */
function hiddenFlags(stored: Cluster, safe: Cluster): string[] {
  const flagsOf = ({ apiServers, etcd }: Cluster): [string, string][] =>
    [apiServers, etcd, ...Object.values(etcd?.overrides ?? {})].flatMap((part) =>
      Object.entries(normalizeFlags(part?.flags)),
    );
  const kept = flagsOf(safe);
  return flagsOf(stored)
    .filter((flag) => !kept.some((other) => isDeepStrictEqual(flag, other)))
    .map(([name]) => name);
}
