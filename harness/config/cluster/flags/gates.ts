/** `--feature-gates`: what a release accepts, and what it makes of the gates that the model knows. */
import { GATE_NAMES, RELEASE_NAMES, type GateName, type Release } from '../../../../model/versions.ts';
import { closest, didYouMean, quote } from '../../../io/suggest.ts';
import { parseGoBoolean } from './go-values.ts';
import { RECORDED_GATES } from './recorded-gates.ts';
import { strictnessOf } from './strictness.ts';

const HISTORIES = new Map(
  Object.entries(RECORDED_GATES).flatMap(([history, names]) =>
    names.split(/\s+/).map((name) => [name, history] as const),
  ),
);
const MODELED_LETTERS = { on: 's', off: 's', ON: 'T', OFF: 'F', '-': '-', gone: '-' };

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

/** The gate's letter in a release, as in RECORDED_GATES. Undefined when nothing is known of it. */
function letterOf(name: string, release: Release): string | undefined {
  const history = HISTORIES.get(name);
  if (release.evidence === 'recorded') return history?.[RELEASE_NAMES.indexOf(release.name)] ?? '-';
  const latest = history?.at(-1);
  // A gate that was locked or removed stays so.
  if (!Object.hasOwn(release.gates, name)) return latest;
  const state = release.gates[name as GateName];
  if (state === 'on') return 'b';
  return state === 'off' && (latest === 'a' || latest === 'b') ? latest : MODELED_LETTERS[state];
}

/** Why the release would not start with this setting. Without a release, only its form is checked. */
export function gateRefusal({ text, name, enabled }: GateSetting, release?: Release): string | undefined {
  if (enabled === undefined) return `expected Name=true or Name=false, found ${quote(text)}`;
  if (release === undefined) return undefined;
  if (text.startsWith('kube:') && !strictnessOf(release).componentPrefix) {
    return `${release.name} does not take the prefix kube:`;
  }
  const letter = letterOf(name, release);
  if (letter === (enabled ? 'F' : 'T')) return `${name} is locked to ${!enabled} in ${release.name}`;
  if (letter !== '-' && (letter !== undefined || closest(name, GATE_NAMES, 1) === undefined))
    return undefined;
  const known = [...GATE_NAMES, ...HISTORIES.keys()];
  const hint = known.includes(name) ? '' : didYouMean(name, known);
  return `${release.name} has no feature gate ${quote(name)}${hint}`;
}

/** The modeled gates that the flag sets, by name or through AllAlpha and AllBeta. */
export function gatesSetBy(value: string | undefined, release: Release): Record<string, boolean> {
  const settings = new Map(parseGates(value).map(({ name, enabled }) => [name, enabled]));
  const byStage: Record<string, boolean | undefined> = {
    a: settings.get('AllAlpha'),
    b: settings.get('AllBeta'),
  };
  const set: Record<string, boolean> = {};
  for (const gate of GATE_NAMES) {
    const enabled = settings.get(gate) ?? byStage[letterOf(gate, release) ?? '-'];
    if (enabled !== undefined) set[gate] = enabled;
  }
  return set;
}
