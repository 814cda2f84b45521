/** A live drill beside its prediction, on each release that is named: by default 1.34 and 1.37. */
import { loadCluster } from '../../harness/config/cluster/load.ts';
import { liveDrill } from '../../harness/lab/drill/live-drill.ts';
import { packageFile } from '../../harness/io/package-root.ts';
import type { Timeline } from '../../harness/result/story/types.ts';
import { MINUTE, SECOND } from '../../model/kernel/units.ts';
import { show } from '../figures.ts';
import { HEADLINE } from '../search.ts';
import { serversOf, showMachine } from './machine.ts';

const PLAN = { seed: Number(process.env.SEED ?? 1), duration: MINUTE };
/** In seconds. From 1.31 a server survives the first, and exits once after the second. */
const EXTRA_FILLS = (process.env.EXTRA_FILLS ?? '8 40').split(' ').map(Number);
const MOST_PERCENT = 20;

function copiesOfPods({ charts }: Timeline): number {
  const copies = charts.find(({ id }) => id === 'etcd-copies')?.series.find(({ name }) => name === 'pods');
  return Math.max(0, ...(copies?.values ?? []).map((value) => value ?? 0));
}

function throttled({ clients }: Timeline): number {
  return clients.reduce((sum, client) => sum + client.throttled, 0);
}

/** Times count from when the new process listens. The stop and the down time are fixed, and would flatter them. */
function listenedAt({ recovery }: Timeline): number {
  return recovery.find(({ text }) => text === 'up')?.at ?? NaN;
}

function secondsUntilReady(timeline: Timeline): number {
  return (timeline.recovery.findLast(({ text }) => text === 'ready')?.at ?? NaN) - listenedAt(timeline);
}

function secondsUntilConverged(timeline: Timeline): number {
  const { healedAt = NaN, convergedAfter = NaN } = timeline;
  return healedAt + convergedAfter - listenedAt(timeline);
}

const cluster = await loadCluster(packageFile('bench/live/herd.yaml'));
for (const release of process.argv.length > 2 ? process.argv.slice(2) : ['1.34', '1.37']) {
  for (const extraFill of EXTRA_FILLS) await compare(release, extraFill);
}

async function compare(release: string, extraFill: number): Promise<void> {
  const result = await liveDrill(
    { ...cluster, kubernetesVersion: release },
    { ...PLAN, extraFill: extraFill * SECOND, assets: serversOf(release) },
  );
  const { timeline, prediction, verdicts, predictedVerdicts = [], notes = [] } = result;
  if (!timeline || !prediction) throw new Error('the drill did not finish');
  console.log(`Kubernetes ${result.kubernetesVersion}, with fills ${extraFill} s longer`);
  showMachine();
  for (const note of notes) console.log(`  ${note}`);
  const compared = [
    ['copies of pods read from etcd', copiesOfPods],
    ['answers of 429', throttled],
    ['seconds until ready', secondsUntilReady],
    ['seconds until converged', secondsUntilConverged],
  ] as const;
  for (const [label, figureOf] of compared) {
    const [measured, predicted] = [figureOf(timeline), figureOf(prediction)];
    // Zero against zero would show nothing.
    show(`${label}, measured`, measured, '', { least: 1 });
    show(`${label}, predicted`, predicted, '');
    show('difference', (100 * Math.abs(predicted - measured)) / measured, '%', { most: MOST_PERCENT });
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
  for (const [whose, { recovery }] of Object.entries({ measured: timeline, predicted: prediction })) {
    const life = recovery.filter(({ text }) => !text.includes('cache'));
    console.log(`  ${whose}: ${life.map(({ at, text }) => `${text} at ${Math.round(at)} s`).join(', ')}`);
  }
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
