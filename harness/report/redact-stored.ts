/** A stored result may hold a cluster's secrets, and a report made from it must not publish them again. */
import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../config/cluster/cluster.ts';
import { normalizeFlags } from '../config/cluster/flags/index.ts';
import { quotableFrom } from '../config/cluster/quotable.ts';
import { redacted } from '../config/cluster/redact.ts';
import type { Scenario } from '../config/cluster/scenario-file.ts';
import type { Verdict } from '../result/result.ts';

export function redactedScenario(scenario: Scenario): Scenario {
  return { ...scenario, cluster: redacted(scenario.cluster) };
}

export function redactedVerdict(verdict: Verdict): Verdict {
  const { counterexample, advice } = verdict;
  if (!counterexample) return verdict;
  const scenario = redactedScenario(counterexample.scenario);
  const isQuotable = quotableFrom(scenario.cluster);
  const hidden = hiddenFlags(counterexample.scenario.cluster, scenario.cluster);
  const shown = (line: string): string => {
    if (/^(--- |\+\+\+ |@@ |\\|$)/.test(line)) return line;
    // What a remedy adds is not in the cluster, but it may have written the other flags anew.
    const isSafe = line.startsWith('+') ? !hidden.some((name) => line.includes(name)) : isQuotable(line);
    if (!isSafe) return `${line[0]}# (not shown)`;
    return line.replace(/(?<=\s)#.*/, (comment) => (isQuotable(` ${comment}`) ? comment : '# (not shown)'));
  };
  return {
    ...verdict,
    counterexample: { ...counterexample, scenario },
    ...(advice && {
      advice: advice.map((remedy) => ({
        ...remedy,
        change: remedy.change.split('\n').map(shown).join('\n'),
      })),
    }),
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
