import type { Release, ReleaseName } from '../../../../model/versions.ts';

/** How closely a release's kube-apiserver reads its command line. */
interface Strictness {
  /** It refuses negative limits and timeouts. */
  readonly signs: boolean;
  /** It refuses an empty address among an override's servers. */
  readonly emptyServers: boolean;
  /** It takes `kube:` before the name of a gate. */
  readonly componentPrefix: boolean;
}

const LATEST: Strictness = { signs: true, emptyServers: true, componentPrefix: true };

/** As the real programs answered. */
const EARLIER: Partial<Record<ReleaseName, Partial<Strictness>>> = {
  '1.30': { signs: false, emptyServers: false, componentPrefix: false },
  '1.31': { emptyServers: false },
  '1.32': { emptyServers: false },
  '1.33': { emptyServers: false },
};

/** With no release, only what most releases refuse is refused. */
export function strictnessOf(release?: Release): Strictness {
  return { ...LATEST, ...(release ? EARLIER[release.name] : { emptyServers: false }) };
}
