import { figure } from '../harness/story/words.ts';

/** Prints one figure, with its target where it has one. */
export function show(
  label: string,
  value: number,
  unit: string,
  { least, most }: { least?: number; most?: number } = {},
): void {
  const isMet = value >= (least ?? -Infinity) && value <= (most ?? Infinity);
  if (!isMet) process.exitCode = 1;
  const bound =
    least === undefined ? most !== undefined && `at most ${figure(most)}` : `at least ${figure(least)}`;
  const target = bound ? `  (${bound}: ${isMet ? 'met' : 'MISSED'})` : '';
  const shown = value < 10 && !Number.isInteger(value) ? value.toFixed(2) : figure(value);
  console.log(`  ${label.padEnd(56)}${shown.padStart(11)} ${unit}${target}`);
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
