/** The flags that go into an imported cluster file: those that are modeled, and that would start. */
import type { Release } from '../../../model/versions.ts';
import { gateRefusal, parseGates } from '../../config/cluster/flags/gates.ts';
import { MODELED_FLAGS, validateFlags } from '../../config/cluster/flags/index.ts';
import { parseQuantity } from '../../io/quantities.ts';
import type { Entry } from './draft.ts';
import { valuesOf, type ProcessFlags } from './settle-flags.ts';
import { runningRelease } from './settle-gates.ts';
import { warnAt, type Flag, type Facts } from './facts.ts';

export interface Versions {
  /** Undefined for a release that is not modeled. */
  readonly release?: Release;
  readonly etcd?: string;
}

export function flagEntries(facts: Facts, process: ProcessFlags, { release, etcd }: Versions): Entry[] {
  const { component, merged, forEvents } = process;
  const refused = ({ name, place }: Flag, why: string, outcome: string): void =>
    warnAt(facts, place, `${component} would refuse --${name}: ${why}; ${outcome}`);
  const running = release && runningRelease(release, merged.get('emulated-version')?.value);
  const kept = new Map<string, Flag>();
  for (const [name, flag] of merged) {
    if (!MODELED_FLAGS[component].includes(name) || flag.value === '') continue;
    const bytes = name.endsWith('-bytes') && /[a-z]$/i.test(flag.value) && parseQuantity(flag.value);
    if (bytes) refused(flag, 'it takes plain bytes', `it is read as ${Math.round(bytes)}`);
    const value = bytes
      ? String(Math.round(bytes))
      : name === 'feature-gates'
        ? acceptedGates(flag)
        : flag.value;
    if (value !== '') kept.set(name, { ...flag, value });
  }
  function acceptedGates(flag: Flag): string {
    const accepted = parseGates(flag.value).filter((gate) => {
      const why = gateRefusal(gate, running);
      if (why !== undefined) refused(flag, why, 'that gate is left out');
      return why === undefined;
    });
    return accepted.map(({ text }) => text).join(',');
  }

  const problems = (): ReturnType<typeof validateFlags> =>
    validateFlags(component, valuesOf(kept), release, etcd);
  for (const { flag, message } of validateFlags(component, valuesOf(merged), release, etcd)) {
    if (!MODELED_FLAGS[component].includes(flag))
      refused(merged.get(flag) as Flag, message, 'it is left out');
  }
  // Leaving one out can fault another that was valid only beside it.
  for (let [problem] = problems(); problem && kept.size > 0; [problem] = problems()) {
    const flag = kept.get(problem.flag) ?? [...kept.values()][0];
    refused(flag, problem.message, 'it is left out');
    kept.delete(flag.name);
  }

  const section =
    component === 'kube-apiserver' ? ['apiServers'] : forEvents ? ['etcd', 'overrides', 'events'] : ['etcd'];
  return [...kept.values()].map(({ name, value, place, basis }) => ({
    path: [...section, 'flags', name],
    value: typed(value),
    place,
    remarks: basis ? [basis] : [],
  }));
}

/** Unquoted where YAML gives back the same text. */
function typed(value: string): string | number | boolean {
  if (value === 'true' || value === 'false') return value === 'true';
  return Number.isSafeInteger(Number(value)) && String(Number(value)) === value ? Number(value) : value;
}
