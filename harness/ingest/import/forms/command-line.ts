/** Works out which program some words are meant for, and records its flags. */
import { basename } from 'node:path';
import { MODELED_FLAGS } from '../../../config/cluster/flags/index.ts';
import { flagsInItems, flagsInWords, isFlag } from '../flag-syntax.ts';
import {
  claimImage,
  SECTION,
  STATED,
  warnAt,
  type Component,
  type Flag,
  type Setting,
  type Facts,
} from '../facts.ts';

const PROGRAM = /(?:^|[/}])(kube-apiserver|etcd)(?:-(?:amd64|arm64|manager))?(?:\.exe|[:@][\w.:@${}-]+)?$/;
/** They take a component's name as an argument. */
const TOOLS =
  /(?:^|\/)(kubectl|oc|etcdctl|etcdutl|systemctl|journalctl|crictl|helm|grep|useradd|curl|wget|cp|mv|ln|ls|rm|install|chmod|chown|pgrep|pkill|tar)$/;

/** Flags that only one program has. Others, such as `--feature-gates`, could be any component's. */
const SIGNATURES: readonly [Component | 'other', RegExp][] = [
  // An aggregated server shares most of kube-apiserver's flags.
  ['other', /^auth(entic|oriz)ation-kubeconfig$/],
  [
    'kube-apiserver',
    /^(etcd-(servers|cafile)|service-account-(key-file|issuer)|enable-admission-plugins|audit-log-.*|apiserver-count|kubelet-client-.*)$/,
  ],
  [
    'etcd',
    /^((listen|advertise)-(client|peer)-urls|initial-(cluster|advertise).*|peer-.*-file|snapshot-count)$/,
  ],
  [
    'other',
    /^(kubeconfig|leader-elect.*|master|cluster-cidr|hostname-override|container-runtime.*|controllers)$/,
  ],
];

export function programOf({ value }: Setting): Component | undefined {
  return PROGRAM.exec(value)?.[1] as Component | undefined;
}

/** Reads a command that runs a component, directly or through a wrapper. Returns the component. */
export function readCommand(facts: Facts, words: readonly Setting[]): Component | undefined {
  if (words.slice(0, 2).some(({ value }) => TOOLS.test(value))) return undefined;
  if (readRancherFlags(facts, flagsInWords(words))) return 'kube-apiserver';
  const start = words.findIndex(
    (word, index) => !isFlag(word) && programOf(word) && words[index - 1]?.value !== '--name',
  );
  if (start === -1) return undefined;
  const component = programOf(words[start]) as Component;
  const flags = flagsInWords(words.slice(start + 1));
  // Without flags, only a command that begins with it runs it: `mkdir /var/lib/etcd` does not.
  if (flags.length === 0 && start > 0 && words[start - 1].value !== 'exec') return undefined;
  for (const word of words.filter(programOf)) claimImage(facts, component, word);
  facts.flagSets.push({ component, flags });
  return component;
}

/** k3s and RKE2 pass flags on to the components that they embed. */
export function readRancherFlags(facts: Facts, flags: readonly Flag[]): boolean {
  const before = facts.flagSets.length;
  for (const component of ['kube-apiserver', 'etcd'] as const) {
    const own = flags.filter(({ name }) => name === `${component}-arg`);
    if (own.length > 0) facts.flagSets.push({ component, flags: flagsInItems(own) });
  }
  for (const { value, place } of flags.filter(({ name }) => name === 'control-plane-resource-limits')) {
    for (const [, of, resource, limit] of value.matchAll(/(kube-apiserver|etcd)-(cpu|memory)=([\w.]+)/g)) {
      const path = [SECTION[of as Component], resource];
      facts.claims.push({ path, value: limit, place, basis: 'the limit', rank: STATED });
    }
  }
  const datastore = flags.find(
    ({ name, value }) => name === 'datastore-endpoint' && !value.startsWith('http'),
  );
  if (datastore) warnAt(facts, datastore.place, NOT_ETCD);
  return facts.flagSets.length > before;
}

export const NOT_ETCD = 'storage is kine over another database, not etcd; the model assumes etcd';

/** Reads flags that come without their program. `label` is the name of their variable, if any. */
export function readLooseFlags(facts: Facts, flags: readonly Flag[], label = ''): boolean {
  if (flags.length === 0) return false;
  if (readRancherFlags(facts, flags)) return true;
  const signed = SIGNATURES.find(([, pattern]) => flags.some(({ name }) => pattern.test(name)))?.[0];
  const owner = signed ?? namedIn(label) ?? namedIn(basename(flags[0].place.file ?? ''));
  if (owner === 'other') return false;
  if (owner) return facts.flagSets.push({ component: owner, flags }) > 0;

  // A page of tuning notes may mix the flags of both.
  const isModeled = (component: Component, { name }: Flag): boolean =>
    MODELED_FLAGS[component].includes(name.replace(/^experimental-/, ''));
  const forServer = flags.filter((flag) => isModeled('kube-apiserver', flag));
  const forEtcd = flags.filter((flag) => isModeled('etcd', flag));
  if (forServer.length > 0) facts.flagSets.push({ component: 'kube-apiserver', flags: forServer });
  if (forEtcd.length > 0) facts.flagSets.push({ component: 'etcd', flags: forEtcd });
  return forServer.length + forEtcd.length > 0;
}

function namedIn(label: string): Component | 'other' | undefined {
  if (/api[-_]?server|^KUBE_(API|ETCD)/i.test(label)) return 'kube-apiserver';
  if (/etcd/i.test(label)) return 'etcd';
  return /kubelet|controller|scheduler|proxy|containerd|docker/i.test(label) ? 'other' : undefined;
}
