import fc from 'fast-check';
import { expect } from 'vitest';
import { parseCluster } from '../../../harness/config/cluster/load.ts';
import { resolveCluster } from '../../../harness/config/cluster/resolve.ts';
import { guard } from '../../../model/apiserver/testing/webhooks.ts';
import { kindOf, type Command } from '../../../model/commands.ts';
import { amountsOf } from '../commands.ts';

/** What every generator must do: repeat for a seed, give valid values, and shrink to an end through valid ones. */
export function checkGenerator<Value>(arbitrary: fc.Arbitrary<Value>, expectValid: (value: Value) => void) {
  const sample = (seed: number) => fc.sample(arbitrary, { seed, numRuns: 150, unbiased: true });
  const values = sample(1);
  expect(sample(1)).toEqual(values);
  values.forEach(expectValid);
  const smallest = values.slice(0, 10).map((start) => {
    const seen = new Set<string>();
    for (let value = start; ;) {
      expectValid(value);
      expect(seen).not.toContain(JSON.stringify(value));
      seen.add(JSON.stringify(value));
      const [simpler] = arbitrary.shrink(value, undefined);
      if (!simpler) return value;
      value = simpler.value;
    }
  });
  return { values, smallest };
}

export function expectInRange(command: Command) {
  const outside = amountsOf(kindOf(command)).filter(([field, { min, max }]) => {
    const value = command[field as keyof Command] as unknown as number;
    return !(value >= min && value <= max);
  });
  expect(outside).toEqual([]);
}

export const plainSetup = (nodes = 50) =>
  resolveCluster(parseCluster({ kubernetesVersion: '1.34', nodes })).setup;

/** A cluster in which every command has something to act on. */
export const richSetup = () =>
  resolveCluster(
    parseCluster({
      kubernetesVersion: '1.34',
      nodes: 100,
      apiServers: { flags: { 'etcd-servers-overrides': '/events#https://events.example.com:2379' } },
      manifests: [guard()],
      resources: {
        pods: { objects: 20_000 },
        'widgets.example.com': { objects: 10, servedBy: 'crd', conversionTime: '1ms' },
        'gauges.metrics.example.com': { objects: 100, servedBy: 'aggregated' },
      },
      clients: [
        { name: 'operator', informers: [{ resource: 'widgets.example.com' }] },
        { name: 'ci', replicas: 400, floods: true, polls: [{ resource: 'pods', interval: '1m' }] },
      ],
    }),
  ).setup;
