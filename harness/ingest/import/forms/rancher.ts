/** k3s and RKE2, alone and as Rancher and k3d set them up. */
import type { InputDocument } from '../../../io/yaml.ts';
import { claimImage, claimVersion, type Facts, type FlagSet } from '../facts.ts';
import { at, entriesOf, itemsOf, oneOrMany, settingOf } from '../fields.ts';
import { flagInItem } from '../flag-syntax.ts';
import { readRancherFlags } from './command-line.ts';
import { claimName } from './kubeadm.ts';
import { claimInstances } from './pod.ts';

/** `config.yaml`. In a file of `config.yaml.d`, a key replaces what came before, unless a `+` follows it. */
export function readRancherConfig(facts: Facts, config: InputDocument): void {
  const main = /^(.*\.ya?ml)\.d[/\\]/.exec(config.locate().file ?? '')?.[1];
  const entries = entriesOf(config);
  const isReplaced = ({ component, flags }: FlagSet): boolean =>
    main !== undefined &&
    flags.at(0)?.place.file?.startsWith(main) === true &&
    entries.some(([key]) => key === `${component}-arg`);
  facts.flagSets = facts.flagSets.map((set) => (isReplaced(set) ? { ...set, flags: [] } : set));
  const flags = entries.flatMap(([key, given]) =>
    oneOrMany(given).map((item) => ({ name: key.replace(/\+$/, ''), ...settingOf(item) })),
  );
  if (!readRancherFlags(facts, flags)) facts.flagSets.push({ component: 'kube-apiserver', flags: [] });
}

export function readRancherCluster(facts: Facts, cluster: InputDocument): void {
  const spec = at(cluster, 'spec');
  claimName(facts, at(cluster, 'metadata.name'));
  claimVersion(facts, 'kube-apiserver', settingOf(at(spec, 'kubernetesVersion')), 'kubernetesVersion');
  readRancherConfig(facts, at(spec, 'rkeConfig.machineGlobalConfig'));
  for (const selector of itemsOf(at(spec, 'rkeConfig.machineSelectorConfig')))
    readRancherConfig(facts, at(selector, 'config'));
}

export function readK3dCluster(facts: Facts, cluster: InputDocument): void {
  claimImage(facts, 'kube-apiserver', settingOf(at(cluster, 'image')));
  claimInstances(facts, 'kube-apiserver', at(cluster, 'servers'), 'servers');
  facts.stacked.push(cluster.locate());
  const args = itemsOf(at(cluster, 'options.k3s.extraArgs')).map((item) => settingOf(at(item, 'arg')));
  readRancherFlags(facts, args.map(flagInItem));
}
