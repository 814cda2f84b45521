/** One reader on one file. It runs as its own process, and prints its figures. */
import { MIB, KIB } from '../../model/kernel/units.ts';
import { loadCluster } from '../../harness/config/cluster/load.ts';
import { loadScenario } from '../../harness/config/cluster/scenario-file.ts';
import { importCluster } from '../../harness/ingest/import/import.ts';
import { loadResults } from '../../harness/report/load-results.ts';
import { timed } from '../figures.ts';

const READERS = {
  cluster: loadCluster,
  scenario: loadScenario,
  import: (file: string) => importCluster([file], '1.34'),
  result: (file: string) => loadResults([file]),
};

export interface Reading {
  readonly reader: keyof typeof READERS;
  readonly file: string;
  /** Read first and not timed, so that the cost of starting does not flatter the ratio of two sizes. */
  readonly warmUp?: string;
}

export interface ReadFigures {
  readonly cpu: number;
  readonly residentMiB: number;
}

const { reader, file, warmUp } = JSON.parse(process.argv[2]) as Reading;
if (warmUp !== undefined) await READERS[reader](warmUp);
const { cpu } = await timed<unknown>(() => READERS[reader](file));
const figures: ReadFigures = { cpu, residentMiB: (process.resourceUsage().maxRSS * KIB) / MIB };
console.log(JSON.stringify(figures));
