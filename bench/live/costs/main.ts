/** `npm run measure:costs`. docs/evidence/costs.md has the method and the results. */
import { appendFileSync, writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { inspect } from 'node:util';
import { resolveCluster } from '../../../harness/config/cluster/resolve.ts';
import { packageFile } from '../../../harness/io/package-root.ts';
import { RELEASE_NAMES } from '../../../model/versions.ts';
import { showMachine } from '../machine.ts';
import { recordBursts } from './bursts.ts';
import { recordContention } from './contention.ts';
import { fit } from './fit.ts';
import { LiveTrial, storeObjects } from './live-trial.ts';
import { predict } from './predict.ts';
import { recordRelease } from './record.ts';
import { patchOf, withRig } from './rig.ts';
import { readRows, recording, toLine } from './rows.ts';
import { trialTable } from './table.ts';
import { clusterOf, TRIALS } from './trials.ts';

const USAGE = `npm run measure:costs -- record RELEASE | contention RELEASE | bursts RELEASE | fit | trial NAME [limits] | table
The trials are ${Object.keys(TRIALS).join(', ')}.`;
/** As shares of the predicted peak: the model's server survives the first, and is killed at the second. */
const LIMITS = [1.25, 0.75];

function writeMeasured(): void {
  const { objects, fixed } = fit(readRows());
  const source = (value: object): string => inspect(value, { depth: null, breakLength: 110 });
  const text = `/** Written by \`npm run measure:costs -- fit\`, from the rows in recordings/costs/. \`costs.ts\` says what each is. */
import type { FixedCosts, ObjectCosts } from './costs.ts';

export const FIXED_COSTS: FixedCosts = ${source(fixed)};

export const OBJECT_COSTS: Readonly<Record<'fields' | 'bytes' | 'custom', ObjectCosts>> = ${source(objects)};
`;
  writeFileSync(packageFile('model', 'apiserver', 'measured.ts'), text);
}

/** The prediction is made first. */
async function runTrial(name: string, withLimits: boolean): Promise<void> {
  const trial = TRIALS[name];
  const stored = await storeObjects(trial);
  const sizes = new Map([...stored].map(([resource, { value }]) => [resource, value.length]));
  const kubernetes = patchOf(trial.release);
  const cluster = clusterOf(trial, kubernetes, sizes);
  const predicted = await predict(cluster, trial);
  console.log(name, 'predicted', predicted);
  const live = new LiveTrial(trial, resolveCluster(cluster).setup, stored);
  await withRig(live.rig, async () => {
    await live.prepare();
    for (const limit of withLimits ? LIMITS.map((share) => share * (predicted.peak ?? 0)) : [undefined]) {
      const observed =
        trial.kind === 'flood' ? await live.flood(predicted.onset ?? 0) : await live.restart(limit);
      const row = { trial: name, kubernetes, sizes: Object.fromEntries(sizes), limit };
      appendFileSync(recording('trials.jsonl'), toLine({ ...row, load: loadavg()[0], predicted, observed }));
      console.log(name, 'measured', observed);
    }
  });
}

const [command, name, option] = process.argv.slice(2);
const release = RELEASE_NAMES.find((known) => known === name);
if (command === 'record' && release) {
  showMachine();
  await recordRelease(release);
} else if (command === 'contention' && release) {
  appendFileSync(recording('contention.jsonl'), (await recordContention(release)).map(toLine).join(''));
} else if (command === 'bursts' && release) {
  appendFileSync(recording('bursts.jsonl'), (await recordBursts(release)).map(toLine).join(''));
} else if (command === 'fit') writeMeasured();
else if (command === 'trial' && Object.hasOwn(TRIALS, name)) await runTrial(name, option === 'limits');
else if (command === 'table') console.log(await trialTable());
else {
  console.error(USAGE);
  process.exitCode = 2;
}
