/** What can be wrong with `resources` beyond the form of its fields. */
import { closest, didYouMean, quote } from '../../io/suggest.ts';
import type { Fault } from '../../io/validate.ts';
import {
  BUILT_IN_RESOURCES,
  RESOURCE_NAME,
  fullName,
  isBuiltInGroup,
  splitName,
} from './built-in-resources.ts';
import type { Outline } from './outline.ts';
import type { Declaration } from './resources.ts';

/** The end of a message about a resource that is not among `known`. */
export function resourceHint(name: string, known: readonly string[]): string {
  const byPlural = new Map(known.toReversed().map((candidate) => [splitName(candidate).plural, candidate]));
  const meant = closest(name, known) ?? byPlural.get(closest(splitName(name).plural, byPlural.keys()) ?? '');
  return meant === undefined ? '' : didYouMean(meant, [meant]);
}

export function resourceFaults({ cluster, declarations }: Outline): Fault[] {
  const faults: Fault[] = [];
  const keys = new Map<string, string>();
  const claim = (name: string, key: string): void => {
    const other = keys.get(name) ?? key;
    if (other !== key)
      faults.push({ path: ['resources', key], message: `names the same resource as ${quote(other)}` });
    keys.set(name, key);
  };
  for (const key of Object.keys(cluster.resources ?? {})) claim(fullName(key), key);
  for (const declaration of declarations) {
    const { key, types, name } = declaration;
    if (name.includes('*')) for (const type of types) claim(type, key);
    const fault = nameFault(declaration) ?? kindFault(declaration);
    if (fault) faults.push({ ...fault, path: ['resources', key, ...fault.path] });
  }
  return faults;
}

function nameFault({ name, spec, servedBy }: Declaration): Fault | undefined {
  if (BUILT_IN_RESOURCES.has(name)) return undefined;
  const builtIn = [...BUILT_IN_RESOURCES.keys()];
  const { group } = splitName(name);
  if (!RESOURCE_NAME.test(name.replace(/^([^.*]*)\*/, '$10')) || group === '') {
    const hint = resourceHint(name, builtIn) || '; write others as plural.group, such as widgets.example.com';
    return { path: [], message: `is not a built-in resource${hint}` };
  }
  if (name.includes('*') && spec.types === undefined) {
    return { path: [], message: 'a name with a * needs types, the number of types that it stands for' };
  }
  const meant =
    servedBy === 'built-in' && spec.servedBy === undefined ? closest(name, builtIn, 2) : undefined;
  return meant === undefined
    ? undefined
    : { path: [], message: `is not a built-in resource${didYouMean(name, [meant])}` };
}

function kindFault({ name, spec, servedBy, clusterScoped }: Declaration): Fault | undefined {
  const builtIn = BUILT_IN_RESOURCES.get(name);
  const fault = (field: string, message: string): Fault => ({ path: [field], message });
  if (spec.types !== undefined && !name.includes('*')) {
    return fault('types', 'needs a * in the plural of the name, such as widgets-*.example.com');
  }
  if (builtIn && servedBy !== 'built-in') return fault('servedBy', `${name} is built in`);
  if (builtIn && builtIn.clusterScoped !== clusterScoped)
    return fault('scope', `the scope of ${name} is fixed`);
  if (servedBy === 'built-in' && !isBuiltInGroup(splitName(name).group) && !name.endsWith('.k8s.io')) {
    return fault('servedBy', 'kube-apiserver has no such group; write crd or aggregated');
  }
  if (clusterScoped && spec.namespaces !== undefined) return fault('namespaces', `${name} is cluster-scoped`);
  if (servedBy !== 'aggregated' && spec.stallsStreamingLists)
    return fault('stallsStreamingLists', 'only an aggregated server can');
  if (servedBy !== 'crd' && spec.conversionTime !== undefined) {
    return fault('conversionTime', 'only a CRD has a conversion webhook');
  }
  return undefined;
}
