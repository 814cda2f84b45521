import { figure } from '../text/words.ts';

interface Target {
  readonly least?: number;
  readonly most?: number;
}

/** Prints one figure, with its target where it has one. */
export function show(label: string, value: number, unit: string, { least, most }: Target = {}): void {
  const isMet = value >= (least ?? -Infinity) && value <= (most ?? Infinity);
  if (!isMet) process.exitCode = 1;
  const bound =
    least === undefined ? most !== undefined && `at most ${figure(most)}` : `at least ${figure(least)}`;
  const target = bound ? `  (${bound}: ${isMet ? 'met' : 'MISSED'})` : '';
  console.log(`  ${label.padEnd(56)}${rounded(value).padStart(11)} ${unit}${target}`);
}

/** Prints the median of several rounds, which the target applies to, and their range. */
export function showMedian(label: string, values: readonly number[], unit: string, target?: Target): void {
  const sorted = [...values].sort((a, b) => a - b);
  const range = `[${rounded(sorted[0])} to ${rounded(sorted[sorted.length - 1])}]`;
  show(label, sorted[Math.floor(sorted.length / 2)], `${unit} ${range}`.trim(), target);
}

function rounded(value: number): string {
  return value < 10 && !Number.isInteger(value) ? value.toFixed(2) : figure(value);
}

/** CPU time counts every thread, the collector's too, and is little disturbed by other programs. */
export async function timed<Value>(
  work: () => Value | Promise<Value>,
): Promise<{ value: Value; cpu: number; wall: number }> {
  const [usage, startedAt] = [process.cpuUsage(), performance.now()];
  const value = await work();
  const { user, system } = process.cpuUsage(usage);
  return { value, cpu: (user + system) / 1e6, wall: (performance.now() - startedAt) / 1000 };
}
