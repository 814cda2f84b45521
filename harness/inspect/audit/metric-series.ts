/** Metrics over time, from a run of scrapes or from the JSON of a Prometheus range query. */
import path from 'node:path';
import { z } from 'zod';
import { MILLISECOND, SECOND, type Micros } from '../../../model/kernel/units.ts';
import { parseTimestamp } from '../../ingest/audit-log/event.ts';
import { metricSampleOf } from '../../ingest/import/prometheus.ts';
import { filesOf, type InputFile } from '../../io/files.ts';
import { InputError } from '../../io/input-error.ts';
import { eachLine, wholeText, type TextSource } from '../../io/text-source.ts';

export interface Series {
  /** The metric; empty for the result of an expression. */
  readonly name: string;
  readonly labels: ReadonlyMap<string, string>;
  readonly file: string;
  /** In order of time, since 1970. */
  readonly points: { readonly at: Micros; readonly value: number }[];
}

const PROCESS_START = 'process_start_time_seconds';
/** A line of its own before a scrape, as `date +%s` or `date -u +%FT%TZ` prints it, bare or in a comment. */
const TIME_LINE = /^(?:#\s*(?!HELP|TYPE)[a-z ]*[:= ]\s*|#\s*)?(\d{10}(?:\.\d+)?|\d{4}-\d\d-\d\dT\S+)\s*$/i;
const LONGEST_TIME_LINE = 100;

const matrix = z.array(
  z.object({
    metric: z.record(z.string(), z.string()),
    values: z.array(z.tuple([z.number(), z.coerce.string()])),
  }),
);
const rangeQuery = z.union([
  z.object({ data: z.object({ result: matrix }) }).transform(({ data }) => data.result),
  matrix,
]);

/** Of scrapes, only the metrics in `wanted` are kept. */
export async function readSeries(inputs: readonly string[], wanted: readonly string[]): Promise<Series[]> {
  const scraped = new Map<string, Series>();
  const queried: Series[] = [];
  for await (const input of filesOf(inputs)) {
    const source = await input.open();
    if (/^\s*[[{]/.test(source.head)) queried.push(...queriedSeries(await wholeText(source), source.file));
    else await readScrapes(source, timeOfFile(input), new Set([...wanted, PROCESS_START]), scraped);
  }
  const all = [...scraped.values(), ...queried];
  for (const { points } of all) points.sort((a, b) => a.at - b.at);
  return all;
}

function queriedSeries(text: string, file: string): Series[] {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new InputError([{ file, message: 'is not valid JSON' }]);
  }
  const { data } = rangeQuery.safeParse(value);
  if (!data)
    throw new InputError([
      { file, message: 'is not the answer of /api/v1/query_range: it has no data.result with values' },
    ]);
  if (data.length === 0) throw new InputError([{ file, message: 'its query matched no series' }]);
  return data.map(({ metric: { __name__: name = '', ...labels }, values }) => ({
    name,
    labels: new Map(Object.entries(labels)),
    file,
    points: values
      .map(([at, number]) => ({ at: at * SECOND, value: Number(number) }))
      .filter((point) => Number.isFinite(point.value)),
  }));
}

async function readScrapes(
  source: TextSource,
  writtenAt: Micros,
  wanted: ReadonlySet<string>,
  into: Map<string, Series>,
): Promise<void> {
  let at = writtenAt;
  let scrape = new Map<string, Series>();
  let found = false;
  // Counters of different processes must not be subtracted from one another.
  const endScrape = (): void => {
    const process = [...scrape.values()].find(({ name }) => name === PROCESS_START)?.points[0].value;
    for (const [key, series] of scrape) {
      const known = into.get(`${process} ${key}`);
      if (known) known.points.push(...series.points);
      else if (series.name !== PROCESS_START) into.set(`${process} ${key}`, series);
    }
    scrape = new Map();
  };
  await eachLine(source, (text, line) => {
    const time = text.length < LONGEST_TIME_LINE ? TIME_LINE.exec(text)?.[1] : undefined;
    if (time !== undefined) {
      endScrape();
      at = timeOf(time);
    }
    const sample = metricSampleOf(text, wanted);
    if (sample === undefined) return;
    const { name, labels, value, timestamp } = sample;
    const key = `${name} ${[...labels].join()}`;
    if (scrape.has(key) && timestamp !== undefined) endScrape();
    if (scrape.has(key) || (timestamp === undefined && Number.isNaN(at))) {
      throw new InputError([
        {
          file: source.file,
          line,
          message: 'this scrape has no time; put a line from `date +%s` before each one',
        },
      ]);
    }
    // OpenMetrics counts seconds, and Prometheus' own format milliseconds.
    const stamped = timestamp === undefined ? at : timestamp * (timestamp < 1e11 ? SECOND : MILLISECOND);
    scrape.set(key, { name, labels, file: source.file, points: [{ at: stamped, value }] });
    found ||= name !== PROCESS_START;
  });
  endScrape();
  if (!found)
    throw new InputError([
      { file: source.file, message: "has none of etcd's metrics; give scrapes of etcd or kube-apiserver" },
    ]);
}

function timeOf(text: string): Micros {
  return text.includes('T') ? parseTimestamp(text) : Number(text) * SECOND;
}

/** The time in its name, else when it was written. */
function timeOfFile({ file, modified }: InputFile): Micros {
  const named = /(?<!\d)\d{10}(?!\d)|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/.exec(path.basename(file))?.[0];
  return named === undefined ? modified * MILLISECOND : timeOf(named);
}
