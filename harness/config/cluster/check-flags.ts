import { parseRelease } from '../../../model/versions.ts';
import type { Fault } from '../../io/validate.ts';
import { documentOf, partOf, type Path } from '../../io/yaml.ts';
import type { Cluster } from './cluster.ts';
import { validateFlags, type Component, type Flags } from './flags/index.ts';
import { pathToFlag } from './flags/normalize.ts';

/** What the real components would refuse. `written` is the cluster as its file has it, for the paths. */
export function flagFaults(cluster: Cluster, written: unknown): Fault[] {
  const release = parseRelease(cluster.kubernetesVersion);
  const { flags: core = {}, overrides = {}, version } = cluster.etcd ?? {};
  const check = (section: Path, component: Component, flags: Flags = {}): Fault[] => {
    const path = [...section, 'flags'];
    const refused = validateFlags(component, flags, release, version).filter(({ understood }) => !understood);
    return refused.map(({ flag, message }) => {
      const [step] = pathToFlag(partOf(documentOf(written), path).value, flag);
      // An index in a list does not say which flag it is.
      return typeof step === 'number'
        ? { path: [...path, step], message: `--${flag}: ${message}` }
        : { path: [...path, step ?? flag], message };
    });
  };
  const coreFaults = check(['etcd'], 'etcd', core);
  const inherited = coreFaults.length === 0 ? core : {};
  return [
    ...check(['apiServers'], 'kube-apiserver', cluster.apiServers?.flags),
    ...coreFaults,
    ...Object.entries(overrides).flatMap(([name, { flags }]) =>
      check(['etcd', 'overrides', name], 'etcd', { ...inherited, ...flags }),
    ),
  ];
}
