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

export interface FlagReading<Settings> {
  /** With the default in place of each value that is refused. */
  readonly settings: Settings;
  /** Why the real component would not start. Flags that are not modeled pass. */
  readonly problems: FlagProblem[];
}

export function readFlags<Settings>(
  component: Component,
  flags: Flags,
  read: (reader: FlagReader) => Settings,
): FlagReading<Settings> {
  const reader = new FlagReader(flags);
  const settings = read(reader);
  const other = component === 'etcd' ? 'kube-apiserver' : 'etcd';
  for (const flag of Object.keys(flags)) {
    // etcd has feature gates of its own from 3.6.
    if (MODELED_FLAGS[component].includes(flag) || flag === 'feature-gates') continue;
    const meant = closest(flag.replace(/^ETCD-/, ''), MODELED_FLAGS[component], flag.length < 12 ? 1 : 2);
    if (MODELED_FLAGS[other].includes(flag))
      reader.refuse(flag, `is a flag of ${other}, not of ${component}`);
    else if (meant !== undefined) reader.refuse(flag, `unknown flag; did you mean ${quote(meant)}?`);
  }
  return { settings, problems: reader.problems };
}

export function validateFlags(
  component: Component,
  flags: Flags,
  release: Release | undefined,
  etcdVersion?: string,
): FlagProblem[] {
  return readFlags(component, flags, (reader) =>
    component === 'etcd' ? readEtcdFlags(reader, etcdVersion) : readApiServerFlags(reader, release),
  ).problems;
}
