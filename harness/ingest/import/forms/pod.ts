/** Static pods, their mirrors from `kubectl get pods`, and control planes that run as workloads. */
import type { InputDocument } from '../../../io/yaml.ts';
import { at, firstLineOf, isSet, itemsOf, settingOf, textAt, textOf } from '../fields.ts';
import { flagsInWords, variablesInField } from '../flag-syntax.ts';
import { claimImage, STATED, startFacts, type Component, type Facts } from '../facts.ts';
import { programOf, readCommand } from './command-line.ts';
import { readScript, readVariables } from './script.ts';

const SECTION = { 'kube-apiserver': 'apiServers', etcd: 'etcd' } as const;

export function readWorkload(facts: Facts, workload: InputDocument): void {
  const template = at(workload, 'spec.template');
  const pod = isSet(template) ? template : workload;
  const forEvents = /events/.test(
    textAt(workload, 'metadata.name').replace(textAt(pod, 'spec.nodeName'), ''),
  );
  for (const container of itemsOf(at(pod, 'spec.containers'))) {
    const component = readContainer(facts, container, forEvents);
    if (component === undefined || (component === 'etcd' && forEvents)) continue;

    // kOps runs etcd under a manager, whose image has a version of its own.
    const image = settingOf(at(container, 'image'));
    if (!image.value.includes('etcd-manager')) claimImage(facts, component, image);
    claimLimits(facts, component, container);
    const probe = at(container, 'livenessProbe.httpGet.path');
    if (component === 'kube-apiserver' && /[?&]exclude=etcd(&|$)/.test(textOf(probe))) {
      const path = ['apiServers', 'livenessProbe', 'exclude'];
      facts.claims.push({ path, value: ['etcd'], place: probe.locate(), basis: 'the probe', rank: STATED });
    }

    const what = component === 'etcd' ? 'etcd member' : 'apiserver';
    const node = textAt(pod, 'spec.nodeName');
    if (pod === workload && node !== '') facts.sightings.push({ what, identity: node, place: pod.locate() });
    claimInstances(facts, component, at(workload, 'spec.replicas'), 'replicas');
  }
}

/** A container's requests say little about a control plane, which takes what its machine has. */
export function claimLimits(facts: Facts, component: Component, owner: InputDocument): void {
  for (const resource of ['cpu', 'memory']) {
    const limit = at(owner, `resources.limits.${resource}`);
    const path = [SECTION[component], resource];
    if (isSet(limit)) facts.claims.push({ path, ...settingOf(limit), basis: 'the limit', rank: STATED });
  }
}

/** `field` is a number, or a list with an item for each instance. */
export function claimInstances(facts: Facts, of: Component, field: InputDocument, basis: string): void {
  const value = Array.isArray(field.value) ? field.value.length : Number(textOf(field));
  const path = [SECTION[of], of === 'etcd' ? 'members' : 'count'];
  if (value > 0) facts.claims.push({ path, value, place: field.locate(), basis, rank: STATED });
}

function readContainer(facts: Facts, container: InputDocument, forEvents: boolean): Component | undefined {
  const command = itemsOf(at(container, 'command'));
  const items = [...command, ...itemsOf(at(container, 'args'))];
  const words = items.map(settingOf);
  const own: Facts = { ...startFacts(), variables: facts.variables, warnings: facts.warnings };

  const shell = words.findIndex(({ value }) => /(^|\/)(ba|da|a)?sh$/.test(value));
  const shellFlag = words.findIndex(({ value }, index) => index > shell && /^-[a-z]*c[a-z]*$/.test(value));
  const script = shell !== -1 && shellFlag !== -1 ? items.at(shellFlag + 1) : undefined;
  if (script) {
    readScript(own, textOf(script), script.locate().file, firstLineOf(script));
    // `sh -c 'exec etcd "$@"' -- --flag` hands the later words on.
    const passed = flagsInWords(words.slice(shellFlag + 2));
    const last = own.flagSets.at(-1);
    if (last && passed.length > 0) own.flagSets.push({ ...last, flags: passed });
  } else if (!readCommand(own, words)) {
    // With no command, the image's entry point is the program.
    const named = [at(container, 'image'), at(container, 'name')].map((field) => programOf(settingOf(field)));
    const component = named[0] ?? named[1];
    const hasOwnProgram = command.length > 0 && named[1] === undefined;
    if (component && !hasOwnProgram) own.flagSets.push({ component, flags: flagsInWords(words) });
  }

  const component = own.flagSets.at(-1)?.component;
  if (component === undefined) return undefined;
  const given = own.flagSets.splice(0);
  readVariables(own, variablesInField(at(container, 'env')));
  const flags = [...own.flagSets, ...given].flatMap((set) => (set.component === component ? set.flags : []));
  facts.flagSets.push({ component, flags, whole: true, forEvents: forEvents && component === 'etcd' });
  return component;
}
