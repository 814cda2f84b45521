/** The stored scenarios, by their paths inside the folder. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import type { Release } from '../model/versions.ts';
import { loadScenario, printScenario, type Scenario } from '../harness/config/cluster/scenario-file.ts';
import { withRelease } from '../harness/config/cluster/vary.ts';
import { packageFile } from '../harness/io/package-root.ts';
import { writeWhole } from '../harness/io/write-file.ts';

export const SCENARIO_FOLDER = 'compliance/scenarios';
/** What the searches have found. */
const FOUND = 'found';

/** A YAML file of compliance/ that is no scenario. */
export function readData(name: string): Record<string, unknown> {
  return parse(readFileSync(packageFile('compliance', name), 'utf8'));
}

export class Scenarios {
  private constructor(
    private readonly folder: string,
    private readonly stored: Map<string, Scenario>,
  ) {}

  static async load(folder = packageFile(SCENARIO_FOLDER)): Promise<Scenarios> {
    const stored = new Map<string, Scenario>();
    for (const inside of ['', FOUND].filter((name) => existsSync(path.join(folder, name)))) {
      const names = readdirSync(path.join(folder, inside)).filter((name) => /\.(yaml|json)$/.test(name));
      for (const name of names.sort())
        stored.set(path.posix.join(inside, name), await loadScenario(path.join(folder, inside, name)));
    }
    return new Scenarios(folder, stored);
  }

  get(file: string): Scenario {
    const scenario = this.stored.get(file);
    if (scenario === undefined) throw new Error(`${path.join(this.folder, file)} is missing`);
    return scenario;
  }

  /** The scenario on another release, or why that release would not start with its flags. */
  on(file: string, { name }: Release): Scenario | string {
    const scenario = this.get(file);
    const refusals: string[] = [];
    const cluster = withRelease(scenario.cluster, name, { onDropped: (why) => refusals.push(why) });
    return refusals.length > 0 ? refusals.join('; ') : { ...scenario, cluster };
  }

  /** The violations of a property that searches found on the cluster of this scenario. */
  foundFrom(file: string, property: string): string[] {
    return [...this.stored.keys()].filter((other) => other.startsWith(foundStem(file, property)));
  }

  keep(from: string, property: string, scenario: Scenario): void {
    const file = `${foundStem(from, property)}${scenario.cluster.kubernetesVersion}.json`;
    writeWhole(path.join(this.folder, file), printScenario(scenario));
    this.stored.set(file, scenario);
  }
}

function foundStem(file: string, property: string): string {
  return `${FOUND}/${path.parse(file).name}.${property}.`;
}
