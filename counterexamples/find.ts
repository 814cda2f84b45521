/** `npm run counterexamples [-- NAME…]` searches each witness again, and stores what it finds, shrunk. */
import { writeFile } from 'node:fs/promises';
import { printScenario } from '../harness/config/cluster/scenario-file.ts';
import { search } from '../harness/search/search.ts';
import { CASES, clustersOf, pathOf, propertyOf, searchUntilBroken, storyText } from './cases.ts';

const FEWEST_TWIN_RUNS = 10;

/** Tells whether the witness failed, and its twin held over the same runs. */
async function find(name: string): Promise<boolean> {
  const property = propertyOf(name);
  const { witness, twin } = await clustersOf(name);
  const { counterexample, runs: searched } = await searchUntilBroken(witness, property);
  if (counterexample === undefined) {
    console.log(`${name}: not found in ${searched} runs`);
    return false;
  }
  await writeFile(pathOf(name, 'scenario.json'), printScenario(counterexample.scenario));
  await writeFile(pathOf(name, 'story.txt'), storyText(counterexample.story));

  const runs = Math.max(searched, FEWEST_TWIN_RUNS);
  const { verdicts, stats } = await search(twin, { properties: [property], runs, shrinks: () => false });
  const [{ status, exercised, reason }] = verdicts;
  const outcome = status === 'violated' ? reason : `exercised in ${exercised} of ${stats.runs} runs`;
  console.log(
    `${name}: found in run ${counterexample.run}, length ${counterexample.commands}; twin ${status}: ${outcome}`,
  );
  return status === 'held';
}

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : CASES) if (!(await find(name))) process.exitCode = 1;
