/** `npm run counterexamples [-- NAME…]` searches each witness again, and stores what it finds, shrunk. */
import { writeFile } from 'node:fs/promises';
import { printScenario } from '../harness/cluster/scenario-file.ts';
import { search } from '../harness/search/search.ts';
import { CASES, clustersOf, pathOf, propertyOf, storyText } from './cases.ts';

/** The lowest failing run is the one that is shrunk, so a short search that finds it saves a long one. */
const RUNS = [10, 50, 250];

/** Tells whether the witness failed, and its twin held over as many runs. */
async function find(name: string): Promise<boolean> {
  const properties = [propertyOf(name)];
  const { witness, twin } = await clustersOf(name);
  for (const runs of RUNS) {
    const [{ counterexample }] = (await search(witness, { properties, runs })).verdicts;
    if (counterexample === undefined) continue;
    await writeFile(pathOf(name, 'scenario.json'), printScenario(counterexample.scenario));
    await writeFile(pathOf(name, 'story.txt'), storyText(counterexample.story));
    const [{ status, exercised, reason }] = (await search(twin, { properties, runs, shrinks: () => false }))
      .verdicts;
    const outcome = status === 'violated' ? reason : `exercised in ${exercised} of ${runs} runs`;
    console.log(
      `${name}: found in run ${counterexample.run}, length ${counterexample.commands}; twin ${status}: ${outcome}`,
    );
    return status === 'held';
  }
  console.log(`${name}: not found in ${RUNS.at(-1)} runs`);
  return false;
}

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : CASES) if (!(await find(name))) process.exitCode = 1;
