/** From the flags of many files to those of each process. */
import { MODELED_FLAGS, type Flags } from '../../config/cluster/flags/index.ts';
import { describeProblem } from '../../io/input-error.ts';
import { quote } from '../../io/suggest.ts';
import { NOT_ETCD } from './forms/command-line.ts';
import { INFERRED, warnAt, type Component, type Flag, type FlagSet, type Facts } from './facts.ts';

export type FlagMap = ReadonlyMap<string, Flag>;

export interface ProcessFlags {
  readonly component: Component;
  readonly forEvents: boolean;
  /** Each place's own flags. */
  readonly sets: readonly {
    readonly flags: FlagMap;
    readonly whole: boolean;
    readonly nonstandard: boolean;
  }[];
  /** All of them, a later place over an earlier one. */
  readonly merged: FlagMap;
}

export interface SettledFlags {
  readonly server: ProcessFlags;
  readonly etcd: ProcessFlags;
  readonly eventsEtcd: ProcessFlags;
}

/** Given twice to one process, these add up. */
const LISTS = ['feature-gates', 'etcd-servers', 'etcd-servers-overrides', 'watch-cache-sizes'];
/** The model needs to know that these are set, and not what the addresses in them are. */
const ADDRESSES = ['wal-dir', 'etcd-servers-overrides'];
const REFERENCE = /\$\{(\w+)(?::?-([^${}]*))?\}|\$\((\w+)\)|\$(\w+)/g;
const PLACEHOLDER = /\$[{(\w]|\{\{|<[\w -]+>|@\w+@/;

export function valuesOf(flags: FlagMap): Flags {
  return Object.fromEntries([...flags].map(([name, { value }]) => [name, value]));
}

/** Also adds to the facts what the flags say of the number of servers, and what is doubtful in them. */
export function settleFlags(facts: Facts): SettledFlags {
  const settle = (component: Component, forEvents: boolean): ProcessFlags => {
    const own = facts.flagSets.filter(
      (set) => set.component === component && Boolean(set.forEvents) === forEvents,
    );
    const written = own.filter((set) => !set.inferred);
    const sets = written.map((set) => ({
      flags: flagsOf(facts, set),
      whole: set.whole === true,
      nonstandard: set.nonstandard === true,
    }));
    // Where all flags are known, one that is absent is at its default, whatever metrics suggest.
    const inferred = sets.some(({ whole }) => whole) ? [] : own.filter((set) => set.inferred);
    const merged = merge(
      facts,
      component,
      sets.map(({ flags }) => flags),
    );
    const setsSeats = [...merged.keys()].some((name) => name.endsWith('-inflight'));
    for (const [name, flag] of inferred.flatMap((set) => [...flagsOf(facts, set)])) {
      if (!merged.has(name) && !(setsSeats && name.endsWith('-inflight'))) merged.set(name, flag);
    }
    if (!forEvents) for (const { flags } of sets) noteTopology(facts, flags);
    return { component, forEvents, sets, merged };
  };
  return {
    server: settle('kube-apiserver', false),
    etcd: settle('etcd', false),
    eventsEtcd: settle('etcd', true),
  };
}

function flagsOf(facts: Facts, { component, flags }: FlagSet): Map<string, Flag> {
  const settled = new Map<string, Flag>();
  const repeated = new Set<string>();
  for (const written of flags) {
    const { name, place } = written;
    const value = withoutSecrets(expanded(facts, written));
    const isModeled = MODELED_FLAGS[component].includes(name);
    if (PLACEHOLDER.test(value) && !ADDRESSES.includes(name) && isModeled) {
      warnAt(
        facts,
        place,
        `--${name}: nothing gives ${quote(value)} a value, so the flag is left out; fill it in, or add the file that sets it`,
      );
      continue;
    }
    const earlier = settled.get(name);
    if (earlier && LISTS.includes(name)) {
      repeated.add(name);
      settled.set(name, { ...written, value: `${earlier.value},${value}` });
    } else {
      if (earlier && isModeled && earlier.value !== value) {
        warnAt(
          facts,
          place,
          `--${name} is given twice, and ${quote(value)} replaces ${quote(earlier.value)}; remove one`,
        );
      }
      settled.set(name, { ...written, value });
    }
  }
  for (const name of repeated) {
    const flag = settled.get(name) as Flag;
    settled.set(name, { ...flag, value: joined(flag.value) });
  }
  const config = settled.get('config-file') ?? settled.get('openshift-config');
  const hasConfig = facts.flagSets.some(
    (set) => set.component === component && set.flags !== flags && set.flags.length > 0,
  );
  if (config && !hasConfig)
    warnAt(
      facts,
      config.place,
      `${component} takes its settings from the file of --${config.name}; add that file`,
    );
  return settled;
}

function joined(...lists: string[]): string {
  return [...new Set(lists.join(',').split(','))].filter(Boolean).join(',');
}

/** Whether a flag names a variable that this file sets. */
export function givesVariables({ variables, flagSets }: Facts, file: string | undefined): boolean {
  const own = variables.get(file);
  const namesOne = ({ value }: Flag): boolean =>
    [...value.matchAll(REFERENCE)].some(([, braced, , enclosed, bare]) =>
      own?.has(braced ?? enclosed ?? bare),
    );
  return own !== undefined && flagSets.some(({ flags }) => flags.some(namesOne));
}

/** Fills in variables from the flag's own file or, as for a unit's environment file, from another. */
function expanded({ variables }: Facts, { value, place }: Flag): string {
  const scopes = [variables.get(place.file), ...variables.values()];
  return value.replace(REFERENCE, (reference, braced, fallback, ...others: (string | undefined)[]) => {
    const name: string = braced ?? others[0] ?? others[1];
    if (/PASS|SECRET|TOKEN|CREDENTIAL/i.test(name)) return reference;
    const found = scopes.find((scope) => scope?.has(name))?.get(name) ?? fallback ?? reference;
    // `SIZE=${SIZE:-400}` gives a default.
    return /^\$\{\w+:?-([^${}]*)\}$/.exec(found)?.[1] ?? found;
  });
}

/** An address may hold them before its host or in its query, and a value may have run on into the next flag. */
function withoutSecrets(value: string): string {
  const [own, ...runOn] = value.split(/\s--?[a-z]/i);
  const addresses = own.split(/(?<=:\/\/)/).map((part, index) => {
    const withoutUser = index > 0 ? part.replace(/^.*@/s, '') : part.replace(/(^|[#;])[^#;]*@/g, '$1');
    return withoutUser.replace(/\?[^\s;,]*/g, '');
  });
  return addresses.join('') + (runOn.length > 0 ? ' …' : '');
}

function merge(facts: Facts, component: Component, sets: readonly FlagMap[]): Map<string, Flag> {
  const merged = new Map<string, Flag>();
  for (const [name, flag] of sets.flatMap((flags) => [...flags])) {
    const earlier = merged.get(name);
    const addsUp = earlier && name === 'feature-gates' && !disagree(earlier.value, flag.value);
    merged.set(name, addsUp ? { ...flag, value: joined(earlier.value, flag.value) } : flag);
    if (
      earlier &&
      !addsUp &&
      earlier.value !== flag.value &&
      MODELED_FLAGS[component].includes(name) &&
      !ADDRESSES.includes(name)
    ) {
      const other = describeProblem({
        file: earlier.place.file,
        line: earlier.place.line,
        message: quote(earlier.value),
      });
      warnAt(
        facts,
        flag.place,
        `--${name} is ${quote(flag.value)} here, which is used, and differs at ${other}`,
      );
    }
  }
  return merged;
}

function disagree(earlier: string, later: string): boolean {
  const gates = joined(earlier, later).split(',');
  return new Set(gates.map((gate) => gate.split('=')[0])).size < gates.length;
}

function noteTopology(facts: Facts, flags: FlagMap): void {
  const claim = (path: string[], flag: Flag | undefined, count: (value: string) => number): void => {
    // A first member lists only itself, and a stacked apiserver only its own: one says nothing.
    const value = flag ? count(flag.value) : 0;
    if (flag && value > 1)
      facts.claims.push({ path, value, place: flag.place, basis: `--${flag.name}`, rank: INFERRED });
  };
  const members = (value: string): number =>
    new Set(value.split(',').map((member) => member.split('=')[0])).size;
  claim(['apiServers', 'count'], flags.get('apiserver-count'), Number);
  claim(['etcd', 'members'], flags.get('initial-cluster'), members);
  const servers = flags.get('etcd-servers');
  if (!servers) return;
  const remote = servers.value.split(',').filter((url) => !/localhost|127\.0\.0\.1|\[::1\]/.test(url));
  claim(['etcd', 'members'], servers, () => new Set(remote).size);
  if (/kine/.test(servers.value)) warnAt(facts, servers.place, NOT_ETCD);
  else if (remote.length === 0) facts.stacked.push(servers.place);
}
