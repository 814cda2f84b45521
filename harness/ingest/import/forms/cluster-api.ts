/** The control planes of Cluster API, whichever provider makes them. */
import type { InputDocument } from '../../../io/yaml.ts';
import { embeddedDocuments } from '../embedded.ts';
import { claimVersion, type Facts } from '../facts.ts';
import { at, entriesOf, isSet, itemsOf, settingOf, textAt } from '../fields.ts';
import { flagsInField } from '../flag-syntax.ts';
import { readClusterConfiguration } from './kubeadm.ts';
import { claimInstances } from './pod.ts';
import { readRancherConfig } from './rancher.ts';

export function readControlPlane(facts: Facts, controlPlane: InputDocument): void {
  const template = at(controlPlane, 'spec.template.spec');
  const spec = isSet(template) ? template : at(controlPlane, 'spec');
  claimVersion(facts, 'kube-apiserver', settingOf(at(spec, 'version')), 'spec.version');
  claimInstances(facts, 'kube-apiserver', at(spec, 'replicas'), 'replicas');

  const kind = textAt(controlPlane, 'kind');
  if (kind.startsWith('Kubeadm'))
    return readClusterConfiguration(facts, at(spec, 'kubeadmConfigSpec.clusterConfiguration'));
  if (/^(RKE2|KThrees|Talos)/.test(kind) && !isSet(at(spec, 'serverConfig.externalDatastoreSecret')))
    facts.stacked.push(controlPlane.locate());
  readNestedFlags(facts, spec);
}

/** Each provider nests them in its own way, but all name the component on the way to a field of arguments. */
function readNestedFlags(facts: Facts, parent: InputDocument, way = ''): void {
  for (const [key, field] of entriesOf(parent)) {
    const here = `${way}.${key}`;
    const component = /api-?server/i.test(here) ? 'kube-apiserver' : /etcd/i.test(here) ? 'etcd' : undefined;
    if (component && /args?$/i.test(key)) facts.flagSets.push({ component, flags: flagsInField(field) });
    else if (key !== 'files') readNestedFlags(facts, field, here);
    else {
      const configs = itemsOf(field).filter((file) =>
        /^\/etc\/rancher\/\w+\/config\./.test(textAt(file, 'path')),
      );
      for (const config of configs.flatMap((file) => embeddedDocuments(at(file, 'content'))))
        readRancherConfig(facts, config);
    }
  }
}
