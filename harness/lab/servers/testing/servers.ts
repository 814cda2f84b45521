import path from 'node:path';
import { packageFile } from '../../../io/package-root.ts';

/** The releases that the live tests run on. */
export const LIVE_RELEASES = ['1.30', '1.34'] as const;

/** The lockstep needs nothing that the reference server lacks. */
export const LOCKSTEP_RELEASES = [...LIVE_RELEASES, '1.37'] as const;

/** Where `npm run servers` puts a release. */
export function assetsOf(release: string): string {
  return path.join(packageFile('.servers'), release, 'bin');
}
