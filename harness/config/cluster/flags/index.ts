import type { Release } from '../../../../model/versions.ts';
import { closest, quote } from '../../../io/suggest.ts';
import { APISERVER_FLAGS, readApiServerFlags } from './apiserver.ts';
import { ETCD_FLAGS, readEtcdFlags } from './etcd.ts';
import type { Flags } from './normalize.ts';
import { FlagReader, type FlagProblem } from './reader.ts';

export { normalizeFlags, type Flags } from './normalize.ts';
export type Component = 'etcd' | 'kube-apiserver';

/** The flags that bear on the model. */
export const MODELED_FLAGS: Readonly<Record<Component, readonly string[]>> = {
  'kube-apiserver': APISERVER_FLAGS,
  etcd: ETCD_FLAGS,
};

/** Why the real component would not start with these flags. Flags that are not modeled pass. */
export function validateFlags(
  component: Component,
  flags: Flags,
  release: Release | undefined,
  etcdVersion?: string,
): FlagProblem[] {
  const reader = new FlagReader(flags);
  if (component === 'etcd') readEtcdFlags(reader, etcdVersion);
  else readApiServerFlags(reader, release);
  const other = component === 'etcd' ? 'kube-apiserver' : 'etcd';
  for (const flag of Object.keys(flags)) {
    // etcd has feature gates of its own from 3.6.
    if (MODELED_FLAGS[component].includes(flag) || flag === 'feature-gates') continue;
    const meant = closest(flag.replace(/^ETCD-/, ''), MODELED_FLAGS[component], flag.length < 12 ? 1 : 2);
    if (MODELED_FLAGS[other].includes(flag))
      reader.refuse(flag, `is a flag of ${other}, not of ${component}`);
    else if (meant !== undefined) reader.refuse(flag, `unknown flag; did you mean ${quote(meant)}?`);
  }
  return reader.problems;
}
