/** A cluster that was scraped was running, so its limits are above what it used. */
import { GIB } from '../../../model/kernel/units.ts';
import { readEtcdFlags } from '../../config/cluster/flags/etcd.ts';
import { FlagReader } from '../../config/cluster/flags/reader.ts';
import { DEFAULTS, machineFor, quotaFor, resourceDefaults } from '../../config/cluster/sizing.ts';
import { parseQuantity } from '../../io/quantities.ts';
import type { Entry } from './draft.ts';
import { INFERRED, warnAt, type Claim, type Facts, type Usage } from './facts.ts';
import { valuesOf, type FlagMap } from './settle-flags.ts';

const QUOTA = 'quota-backend-bytes';

/** Entries for the limits that no file gives, where the default is too low to be true. */
export function limitsAboveUsage(facts: Facts, claims: ReadonlyMap<string, Claim>, etcd: FlagMap): Entry[] {
  const nodes = Number(claims.get('nodes')?.value ?? DEFAULTS.nodes);
  const limitOf = (what: Usage['what']): { path: string[]; bytes: number; isGiven: boolean } => {
    if (what === 'database') {
      const bytes = readEtcdFlags(new FlagReader(valuesOf(etcd))).quotaBytes || Infinity;
      return { path: ['etcd', 'flags', QUOTA], bytes, isGiven: etcd.has(QUOTA) };
    }
    const given = claims.get(`${what} memory`)?.value;
    const memory = given ?? machineFor(what === 'etcd' ? what : 'apiServer', nodes).memory;
    return {
      path: [what, 'memory'],
      bytes: parseQuantity(String(memory)) ?? 0,
      isGiven: given !== undefined,
    };
  };

  const largest = new Map(facts.usage.toSorted((a, b) => a.bytes - b.bytes).map((used) => [used.what, used]));
  const raised: Entry[] = [...largest.values()].flatMap(({ what, bytes, place }) => {
    const { path, bytes: limit, isGiven } = limitOf(what);
    const seen = `${(bytes / 1e9).toFixed(1)} GB ${what === 'database' ? 'is stored' : 'is resident'}`;
    // Estimates. People choose powers of two, and leave memory more room than a database.
    const gibibytes = 2 ** Math.ceil(Math.log2(((what === 'database' ? 1.25 : 1.5) * bytes) / GIB));
    if (isGiven && bytes > limit)
      warnAt(facts, place, `${seen}, which is more than ${path.join('.')} allows`);
    if (isGiven || (what === 'database' ? bytes <= limit : gibibytes * GIB < limit)) return [];
    warnAt(
      facts,
      place,
      `${seen}, so ${path.join('.')} is assumed to be ${gibibytes} GiB; set the real value`,
    );
    const value = what === 'database' ? gibibytes * GIB : `${gibibytes}Gi`;
    return { path, value, place, remarks: [`assumed, since ${seen}`] };
  });
  // A large cluster is assumed to have a larger quota, which is untrue of an etcd whose flags are known.
  const [known] = etcd.values();
  if (!known || etcd.has(QUOTA) || !quotaFor(nodes) || raised.some(({ path }) => path.includes(QUOTA)))
    return raised;
  return [
    ...raised,
    {
      path: ['etcd', 'flags', QUOTA],
      value: 2 * GIB,
      place: known.place,
      remarks: ['the default, since it is not set'],
    },
  ];
}

/** A scrape before 1.34 gives no object's size, and the defaults must not add up to more than is stored. */
export function sizesWithinDatabase(facts: Facts, claims: ReadonlyMap<string, Claim>): Claim[] {
  const [database] = facts.usage.filter(({ what }) => what === 'database').sort((a, b) => b.bytes - a.bytes);
  const all = [...claims.values()];
  if (!database || all.some(({ path }) => path[2] === 'objectSize')) return [];
  const counted = all.filter(({ path }) => path[0] === 'resources' && path[2] === 'objects');
  const sizeOf = ({ path }: Claim): number =>
    parseQuantity(String(resourceDefaults(path[1], 0).objectSize)) ?? 0;
  const total = counted.reduce((sum, claim) => sum + Number(claim.value) * sizeOf(claim), 0);
  // Less than this is far from any quota.
  if (total <= Math.max(database.bytes, GIB)) return [];
  return counted.map((claim) => ({
    path: claim.path.with(2, 'objectSize'),
    value: Math.max(1, Math.floor((sizeOf(claim) * database.bytes) / total)),
    place: database.place,
    basis: 'assumed: the default, scaled to fit the database',
    rank: INFERRED,
  }));
}
