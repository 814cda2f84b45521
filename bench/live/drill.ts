/** A live drill beside its prediction, on each release that is named: by default 1.30 and 1.34. */
import { loadCluster } from '../../harness/config/cluster/load.ts';
import { liveDrill } from '../../harness/lab/drill/live-drill.ts';
import { packageFile } from '../../harness/io/package-root.ts';
import type { Timeline } from '../../harness/result/story/types.ts';
import { MINUTE, SECOND } from '../../model/kernel/units.ts';
import { show } from '../figures.ts';
import { HEADLINE } from '../search.ts';
import { serversOf, showMachine } from './machine.ts';

/** Longer than client-go's backoff after the down time, so that every informer meets a cold cache. */
const PLAN = { seed: Number(process.env.SEED ?? 1), duration: MINUTE, extraFill: 40 * SECOND };

function copiesOfPods({ charts }: Timeline): number {
  const copies = charts.find(({ id }) => id === 'etcd-copies')?.series.find(({ name }) => name === 'pods');
  return Math.max(0, ...(copies?.values ?? []).map((value) => value ?? 0));
}

function throttled({ clients }: Timeline): number {
  return clients.reduce((sum, client) => sum + client.throttled, 0);
}

const cluster = await loadCluster(packageFile('bench/live/herd.yaml'));
for (const release of process.argv.length > 2 ? process.argv.slice(2) : ['1.30', '1.34']) {
  const result = await liveDrill(
    { ...cluster, kubernetesVersion: release },
    { ...PLAN, assets: serversOf(release) },
  );
  const { timeline, prediction, verdicts, predictedVerdicts = [], notes = [] } = result;
  if (!timeline || !prediction) throw new Error('the drill did not finish');
  console.log(`Kubernetes ${result.kubernetesVersion}`);
  showMachine();
  for (const note of notes) console.log(`  ${note}`);
  const compared = [
    ['copies of pods read from etcd', copiesOfPods, 20],
    ['answers of 429', throttled, 30],
  ] as const;
  for (const [label, figureOf, most] of compared) {
    const [measured, predicted] = [figureOf(timeline), figureOf(prediction)];
    // Zero against zero would show nothing.
    show(`${label}, measured`, measured, '', { least: 1 });
    show(`${label}, predicted`, predicted, '');
    show('difference', (100 * Math.abs(predicted - measured)) / measured, '%', { most });
  }
  console.table(
    timeline.clients.map(({ client, requests, throttled: refused, relists, exits }) => {
      const model = prediction.clients.find((other) => other.client === client);
      return {
        client,
        requests: `${requests} / ${model?.requests}`,
        '429s': `${refused} / ${model?.throttled}`,
        relists: `${relists} / ${model?.relists}`,
        exits: `${exits} / ${model?.exits}`,
      };
    }),
  );
  console.log(`  caught up after ${timeline.convergedAfter} s, predicted ${prediction.convergedAfter} s`);
  const pairs = verdicts.map(({ property, status }, index) => ({
    property,
    measured: status,
    predicted: predictedVerdicts[index].status,
  }));
  console.table(pairs);
  const differing = pairs.filter(
    ({ property, measured, predicted }) =>
      HEADLINE.includes(property) &&
      measured !== predicted &&
      ![measured, predicted].includes('not-exercised'),
  );
  show('headline properties with different verdicts', differing.length, '', { most: 0 });
}
