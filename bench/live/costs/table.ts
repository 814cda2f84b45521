/** The recorded trials as Markdown, beside what was predicted before each and what the model says now. */
import { predict, type Outcome } from './predict.ts';
import { readLines } from './rows.ts';
import { clusterOf, TRIALS } from './trials.ts';

export interface TrialRow {
  readonly trial: string;
  readonly kubernetes: string;
  readonly sizes: Record<string, number>;
  /** In MiB. */
  readonly limit?: number;
  readonly load: number;
  readonly predicted: Outcome;
  readonly observed: Outcome & { readonly killed?: boolean };
}

const TITLES: Record<keyof Outcome, string> = {
  peak: 'Peak memory, MiB',
  processor: 'Processor, s',
  fill: 'Fill, s',
  onset: 'Refusals from, lists/s',
  etcdPeak: "etcd's memory, MiB",
  etcdProcessor: "etcd's processor, s",
};

export function predictNow({ trial, kubernetes, sizes }: TrialRow): Promise<Outcome> {
  return predict(clusterOf(TRIALS[trial], kubernetes, new Map(Object.entries(sizes))), TRIALS[trial]);
}

function cell(measured?: number, ...predictions: (number | undefined)[]): string {
  if (!measured) return '';
  const errors = predictions.map((predicted = 0) => Math.round(100 * (predicted / measured - 1)));
  const signed = errors.map((error) => `${error < 0 ? '−' : '+'}${Math.abs(error)}%`);
  return `${measured.toLocaleString('en', { maximumSignificantDigits: 3 })} (${signed.join(', ')})`;
}

export async function trialTable(): Promise<string> {
  const names = Object.keys(TITLES) as (keyof Outcome)[];
  const lines = [
    ['Trial', 'Load', ...Object.values(TITLES)],
    ['-', '-:', ...names.map(() => '-:')],
  ];
  for (const row of readLines<TrialRow>('trials.jsonl')) {
    const { trial, load, predicted, observed } = row;
    if (observed.killed) continue;
    const now = await predictNow(row);
    const cells = names.map((name) => cell(observed[name], predicted[name], now[name]));
    lines.push([`\`${trial}\`${TRIALS[trial].fitted ? ', fitted' : ''}`, load.toFixed(0), ...cells]);
  }
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
