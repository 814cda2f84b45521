import { loadCluster } from '../harness/config/cluster/load.ts';
import { packageFile } from '../harness/io/package-root.ts';
import { withRunner } from '../harness/search/runner.ts';
import { search } from '../harness/search/search.ts';
import { selectProperties } from '../harness/search/select.ts';
import { show, timed } from './figures.ts';
import { HEADLINE, WITHOUT_SHRINKING } from './search.ts';

const DEPTH = 3;

/** How long depth 3 takes on the small example, and whether it agrees with a default random search. */
export async function exhaustive(): Promise<void> {
  const small = await loadCluster(packageFile('examples/small.yaml'));
  await withRunner(undefined, async (runner) => {
    const { value, wall } = await timed(() => search(small, { exhaustive: DEPTH, runner }));
    show('sequences on the small example', value.stats.runs, '');
    show('wall time on every core, shrinking included', wall / 60, 'minutes', { most: 10 });

    let agreed = 0;
    for (const property of HEADLINE) {
      for (const side of ['witness', 'twin']) {
        const cluster = await loadCluster(packageFile(`counterexamples/${property}/${side}.yaml`));
        const options = { ...WITHOUT_SHRINKING, properties: selectProperties([property]), runner };
        const [random] = (await search(cluster, options)).verdicts;
        const [every] = (await search(cluster, { ...options, exhaustive: DEPTH })).verdicts;
        if (random.status === every.status) agreed++;
        console.log(`  ${property}, ${side}: ${random.status} at random, ${every.status} exhaustively`);
      }
    }
    show('verdicts on which the two searches agree', agreed, 'of 8', { least: 8 });
  });
}
