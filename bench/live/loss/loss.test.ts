import { expect, test } from 'vitest';
import { parseCluster } from '../../../harness/config/cluster/load.ts';
import { LIGHT_NODES } from '../../../harness/config/cluster/node-agents.ts';
import { resolveCluster } from '../../../harness/config/cluster/resolve.ts';
import { paceUnder } from '../../../model/apiserver/network.ts';
import { SECOND } from '../../../model/kernel/units.ts';
import { run } from '../../../model/run.ts';
import { DEFAULT_BUDGETS } from '../../../properties/budgets.ts';
import { readLines } from '../costs/rows.ts';

test.each(readLines('loss-paces.jsonl'))(
  'a connection carries what was recorded for $input',
  ({ input, observed }) => {
    expect(paceUnder(input.percent / 100) / observed.bytesPerSecond).toBeCloseTo(1, 1);
  },
);

function floodInModel({ percent, pods, listsPerSecond, seconds }, seed = 1) {
  const lister = {
    name: 'lister',
    user: 'lister',
    floods: true,
    profile: { extends: 'client-go', requests: { encoding: 'protobuf', gzip: false, repeats: 0 } },
    polls: [{ resource: 'pods', interval: '10h' }],
  };
  const { setup } = resolveCluster(
    parseCluster({
      kubernetesVersion: '1.34',
      nodes: 10,
      ...LIGHT_NODES,
      apiServers: { count: 1 },
      etcd: { members: 1 },
      resources: { pods: { objects: pods, writesPerSecond: 1 } },
      clients: [lister],
    }),
  );
  const commands = [
    { type: 'packet-loss', percent, seconds },
    { type: 'list-flood', client: 'lister', listsPerSecond, seconds },
  ];
  const found = { served: 0, copies: 0 };
  const observe = (seen) => {
    if (seen.at >= seconds * SECOND || seen.request?.caller.client !== 'lister') return;
    if (seen.kind === 'response' && seen.status === 200) found.served++;
    if (seen.kind === 'scan') found.copies += seen.objects / pods;
  };
  run({ setup, seed, commands }, { observe: (batch) => batch.forEach(observe) });
  return found;
}

const floods = readLines('loss-floods.jsonl');

test.each(floods.filter(({ input }) => input.percent < 30))(
  'a flood gets about as few of its lists as was recorded for $input',
  ({ input, observed }) => {
    const { served, copies } = floodInModel(input);
    // The model gives each list a connection of its own, and the recording shared 30.
    expect(served).toBeLessThanOrEqual(4 * observed.served);
    expect(served).toBeGreaterThanOrEqual(observed.served - 2);
    expect(copies).toBe(observed.copies);
  },
);

test('under heavy loss, a lagging cache sends a batch of lists to etcd about as often as was recorded', () => {
  const heavy = floods.filter(({ input }) => input.percent === 30);
  const recorded = heavy.map(({ observed }) => observed.copies);
  const modeled = Array.from({ length: 40 }, (_, seed) => floodInModel(heavy[0].input, seed + 1).copies);
  const shareOverBudget = (all) =>
    all.filter((copies) => copies > DEFAULT_BUDGETS.etcdCopies).length / all.length;
  expect(Math.abs(shareOverBudget(modeled) - shareOverBudget(recorded))).toBeLessThan(0.15);
  expect(Math.max(...modeled)).toBeLessThan(2 * Math.max(...recorded));
});
