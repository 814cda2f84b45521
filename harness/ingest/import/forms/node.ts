import type { InputDocument } from '../../../io/yaml.ts';
import { claimVersion, INFERRED, type Facts } from '../facts.ts';
import { at, entriesOf, isSet, itemsOf, settingOf, textAt, textOf } from '../fields.ts';
import { flagsInWords } from '../flag-syntax.ts';
import { embeddedDocuments } from '../embedded.ts';
import { readRancherFlags } from './command-line.ts';

export function readNode(facts: Facts, node: InputDocument): void {
  const place = { file: node.locate().file };
  facts.sightings.push({ what: 'node', identity: textAt(node, 'metadata.name'), place });
  claimVersion(
    facts,
    'kubelet',
    { value: textAt(node, 'status.nodeInfo.kubeletVersion'), place },
    'the nodes',
  );
  const labels = entriesOf(at(node, 'metadata.labels')).map(([label]) => label);
  if (labels.includes('node-role.kubernetes.io/etcd'))
    facts.sightings.push({ what: 'etcd member', identity: textAt(node, 'metadata.name'), place });
  for (const [key, annotation] of entriesOf(at(node, 'metadata.annotations'))) {
    // k3s and RKE2 publish their arguments, those of config.yaml among them.
    if (!/^(k3s|rke2)\.io\/node-args$/.test(key) || !textOf(annotation).startsWith('["server"')) continue;
    const words = embeddedDocuments(annotation).flatMap(itemsOf).map(settingOf);
    readRancherFlags(facts, flagsInWords(words));
  }
  if (!labels.some((label) => /^node-role\.kubernetes\.io\/(control-plane|master)$/.test(label))) return;

  facts.sightings.push({ what: 'apiserver', identity: textAt(node, 'metadata.name'), place });
  for (const resource of ['cpu', 'memory']) {
    const capacity = at(node, `status.capacity.${resource}`);
    const basis = 'the capacity of a control plane node';
    if (isSet(capacity))
      facts.claims.push({ path: ['apiServers', resource], ...settingOf(capacity), basis, rank: INFERRED });
  }
}
