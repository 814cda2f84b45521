/** A scrape lists every gate. Those that were set differ from the defaults of the release that the server emulates. */
import { GATE_NAMES, gatesOf, type Release } from '../../../model/versions.ts';
import { readApiServerFlags } from '../../config/cluster/flags/apiserver.ts';
import { FlagReader } from '../../config/cluster/flags/reader.ts';
import type { Facts } from './facts.ts';

export function runningRelease(program: Release, emulatedVersion = ''): Release {
  const flags = new FlagReader({ 'emulated-version': emulatedVersion });
  return readApiServerFlags(flags, program).release ?? program;
}

export function settleGates(facts: Facts): void {
  const emulated = facts.flagSets
    .flatMap(({ component, flags }) => (component === 'kube-apiserver' ? flags : []))
    .findLast(({ name }) => name === 'emulated-version');
  for (const { program, gates } of facts.scrapedGates) {
    const defaults = gatesOf(runningRelease(program, emulated?.value));
    const flags = GATE_NAMES.flatMap((gate) => {
      const seen = gates.get(gate);
      if (seen === undefined || seen.enabled === defaults[gate]) return [];
      const { enabled, place } = seen;
      return {
        name: 'feature-gates',
        value: `${gate}=${enabled}`,
        place,
        basis: 'kubernetes_feature_enabled',
      };
    });
    if (flags.length > 0) facts.flagSets.push({ component: 'kube-apiserver', flags, inferred: true });
  }
}
