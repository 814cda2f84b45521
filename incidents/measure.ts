/** `npm run track-record [-- NAME…]` searches each incident again, and writes the table of docs/evidence/track-record.md. */
import { writeFile } from 'node:fs/promises';
import { storyText } from '../counterexamples/cases.ts';
import { printScenario } from '../harness/config/cluster/scenario-file.ts';
import { fileOf, INCIDENTS, type Incident } from './cases.ts';
import { rediscover, SEEDS, type Rediscovery } from './rediscover.ts';
import { currentPage, PAGE } from './table.ts';

async function measure(incident: Incident): Promise<void> {
  const figures: (Rediscovery | null)[] = [];
  for (const seed of SEEDS) {
    const found = await rediscover(incident, seed);
    figures.push(found?.figures ?? null);
    console.log(`${incident.name}, seed ${seed}:`, found ? JSON.stringify(found.figures) : 'not found');
    if (found === undefined) continue;
    const { scenario, story } = found.counterexample;
    if (!found.figures.sameMechanism) console.log(storyText(story));
    if (seed !== SEEDS[0]) continue;
    await writeFile(fileOf(incident, 'scenario.json'), printScenario(scenario));
    await writeFile(fileOf(incident, 'story.txt'), storyText(story));
  }
  await writeFile(fileOf(incident, 'figures.json'), `${JSON.stringify(figures, null, 2)}\n`);
}

const named = process.argv.slice(2);
const unknown = named.filter((name) => !INCIDENTS.some((incident) => incident.name === name));
if (unknown.length > 0) {
  console.error(`No such incident: ${unknown.join(', ')}. Each is a folder of incidents/.`);
  process.exit(2);
}
for (const incident of INCIDENTS)
  if (named.length === 0 || named.includes(incident.name)) await measure(incident);
await writeFile(PAGE, await currentPage());
