/** `--feature-gates`: what a release accepts, and what it makes of the gates that the model knows. */
import {
  GATE_NAMES,
  KNOWN_GATES,
  gateStateIn,
  gatesOf,
  type GateState,
  type Release,
} from '../../../../model/versions.ts';
import { closest, didYouMean, quote } from '../../../io/suggest.ts';
import { parseGoBoolean } from './go-values.ts';

export interface GateSetting {
  /** As written. */
  readonly text: string;
  readonly name: string;
  /** Undefined when it is missing, or not a boolean. */
  readonly enabled: boolean | undefined;
}

export function parseGates(value = ''): GateSetting[] {
  const entries = value.split(',').map((entry) => entry.trim());
  return entries.filter(Boolean).map((text) => {
    const [name, ...rest] = text.replace(/^kube:/, '').split('=');
    return { text, name: name.trim(), enabled: parseGoBoolean(rest.join('=').trim()) };
  });
}

/** Why the release would not start with this setting. Without a release, only its form is checked. */
export function gateRefusal({ text, name, enabled }: GateSetting, release?: Release): string | undefined {
  if (enabled === undefined) return `expected Name=true or Name=false, found ${quote(text)}`;
  if (release === undefined) return undefined;
  if (text.startsWith('kube:') && !release.takesComponentPrefix) {
    return `${release.name} does not take the prefix kube:`;
  }
  const state = gateStateIn(release, name);
  const running = release.emulates ? `${release.name} emulating ${release.emulates}` : release.name;
  if (state === (enabled ? 'OFF' : 'ON')) return `${name} is locked to ${!enabled} in ${running}`;
  const exists = state === undefined ? !closest(name, GATE_NAMES, 1) : state !== '-' && state !== '+';
  if (exists) return undefined;
  const hint = KNOWN_GATES.includes(name) ? '' : didYouMean(name, KNOWN_GATES);
  return `${running} has no feature gate ${quote(name)}${hint}`;
}

/** Whether the gate is one that the model does not use, or is as the release has it anyway. A slip is neither. */
export function changesNothing({ name, enabled }: GateSetting, release?: Release): boolean {
  if (release === undefined || enabled === undefined) return false;
  const modeled = GATE_NAMES.find((gate) => gate === name);
  return modeled ? gatesOf(release)[modeled] === enabled : !closest(name, GATE_NAMES, 1);
}

const SET_WITH: Partial<Record<GateState, string>> = { alpha: 'AllAlpha', beta: 'AllBeta', on: 'AllBeta' };

/** The modeled gates that are set, by name or through AllAlpha and AllBeta. */
export function gatesSetBy(settings: readonly GateSetting[], release: Release): Record<string, boolean> {
  const named = new Map<string | undefined, boolean | undefined>(
    settings.map(({ name, enabled }) => [name, enabled]),
  );
  const set: Record<string, boolean> = {};
  for (const gate of GATE_NAMES) {
    const enabled = named.get(gate) ?? named.get(SET_WITH[release.gates[gate]]);
    if (enabled !== undefined) set[gate] = enabled;
  }
  return set;
}
