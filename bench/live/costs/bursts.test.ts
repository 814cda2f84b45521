import { expect, test } from 'vitest';
import { parseCluster } from '../../../harness/config/cluster/load.ts';
import { resolveCluster } from '../../../harness/config/cluster/resolve.ts';
import { run } from '../../../model/run.ts';
import { readLines } from './rows.ts';

const user = 'system:serviceaccount:kube-system:agent';

function refusedOf({ kubernetes, input: { cores, watches } }, isFast) {
  const informers = [{ resource: 'services' }];
  const { setup } = resolveCluster(
    parseCluster({
      kubernetesVersion: kubernetes,
      nodes: 1,
      apiServers: { count: 1, cpu: cores },
      clients: [{ name: 'agent', replicas: watches, user, informers }],
    }),
  );
  const answers = { all: 0, refused: 0 };
  const commands = [{ type: 'drop-watches', client: 'agent', reset: false }];
  const observe = (batch) => {
    for (const { kind, request, status } of batch) {
      if (kind !== 'response' || request.caller.client !== 'agent' || request.at > 0) continue;
      answers.all += request.weight;
      if (status === 429) answers.refused += request.weight;
    }
  };
  run({ setup, seed: 1, commands }, { isFast, observe, stopWhen: () => answers.all === watches });
  expect(answers.all).toBe(watches);
  return answers.refused;
}

test.each(readLines('bursts.jsonl'))(
  'on $kubernetes a burst is refused as recorded, within a tenth, by $input',
  (row) => {
    for (const isFast of [false, true])
      expect(Math.abs(refusedOf(row, isFast) - row.observed.refused)).toBeLessThan(row.input.watches / 10);
  },
);
