import { availableParallelism, cpus, loadavg } from 'node:os';
import { packageFile } from '../../harness/io/package-root.ts';

/** Where `npm run servers` puts a release. */
export function serversOf(release: string): string {
  return packageFile('.servers', release, 'bin');
}

/** Timing on real servers means little without it. */
export function showMachine(): void {
  console.log(
    `  on ${availableParallelism()} cores of ${cpus()[0].model}, load average ${loadavg()[0].toFixed(1)}`,
  );
}
