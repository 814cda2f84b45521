/** Which resources an imported cluster file declares. */
import { ALWAYS_PRESENT, splitName } from '../../config/cluster/built-in-resources.ts';
import type { Entry } from './draft.ts';
import { storedName } from './habits.ts';
import type { Claim } from './facts.ts';

/** A server stores hundreds of types. The long tail would slow every run and change no verdict. */
const MOST_RESOURCES = 30;

/** Which client uses a resource, by which log. */
export interface Use {
  readonly file?: string;
  readonly by: string;
}

export function entryOf({ path, value, place, basis }: Claim): Entry {
  return { path, value, place, remarks: [basis] };
}

/** The resources with the most objects, and all that `used` names. Also says how many are left out. */
export function resourceEntries(
  claims: readonly Claim[],
  used: ReadonlyMap<string, Use>,
): { entries: Entry[]; leftOut: number } {
  const known = claims.filter(({ path }) => storedName(path[1]) === path[1]);
  const stored = known.filter(({ path, value }) => path[2] === 'objects' && Number(value) > 0);
  const largest = stored.toSorted((a, b) => Number(b.value) - Number(a.value)).map(({ path }) => path[1]);
  const written = known.filter(({ path }) => path[2].endsWith('PerSecond')).map(({ path }) => path[1]);
  const names = new Set([...ALWAYS_PRESENT, ...largest.slice(0, MOST_RESOURCES), ...used.keys(), ...written]);

  const entries = [...names].flatMap((name) => {
    const own = known.filter(({ path }) => path[1] === name).map(entryOf);
    const { group } = splitName(name);
    const use = used.get(name);
    if (use === undefined || ALWAYS_PRESENT.includes(name)) return own;
    // The metrics APIs are always aggregated. An APIService among the manifests says so for the others.
    const byUse = { place: { file: use.file }, remarks: [`used by ${use.by}`] };
    if (/(^|\.)metrics\.k8s\.io$/.test(group))
      return [...own, { ...byUse, path: ['resources', name, 'servedBy'], value: 'aggregated' }];
    return own.length > 0 ? own : [{ ...byUse, path: ['resources', name], value: {} }];
  });
  return { entries, leftOut: largest.filter((name) => !names.has(name)).length };
}
