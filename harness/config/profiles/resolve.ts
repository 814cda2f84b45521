/** From the form that users write to the model's. */
import { extend, type Profile } from '../../../model/clients/profile.ts';
import { exponential, stepped, type Schedule } from '../../../model/clients/pacing.ts';
import type { Release } from '../../../model/versions.ts';
import { InputError } from '../../io/input-error.ts';
import { microsOf, parseDuration } from '../../io/quantities.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import { isRecord } from '../../io/yaml.ts';
import { BUILT_IN_PROFILES } from './built-in.ts';
import { BUILT_IN_PROFILE_NAMES, type ProfileSpec, type WaitsSpec } from './schema.ts';

/** `spec` is a built-in profile's name, or has passed `profileSchema`. */
export function resolveProfile(spec: string | ProfileSpec, release: Release): Profile {
  if (typeof spec === 'string') return builtIn(spec, undefined, release);
  const base = builtIn(spec.extends ?? 'client-go', spec.version, release);
  const { reactions = [], ...informer } = spec.informer ?? {};
  // As in client-go, a rate that is set holds for all groups together.
  const requests = { ...(spec.requests?.qps !== undefined && { limitPerGroup: false }), ...spec.requests };
  const rules = reactions.map(
    ({ wait = '0', ...rule }) => ({ ...rule, wait: wait === 'backoff' ? wait : microsOf(wait) }) as const,
  );
  return extend(overlaid(base, { ...spec, requests, informer }) as Profile, {
    informer: { reactions: rules },
  });
}

/** A spec has the shape of a profile, but for its durations and waits. The base tells which field is which. */
function overlaid(base: unknown, written: unknown): unknown {
  if (written === undefined) return base;
  if (typeof base === 'number' && typeof written === 'string') return microsOf(written);
  if (!isRecord(base)) return written;
  if (isSchedule(base)) return scheduleOf(written as WaitsSpec, base);
  const fields = written as Record<string, unknown>;
  return Object.fromEntries(Object.entries(base).map(([key, value]) => [key, overlaid(value, fields[key])]));
}

function isSchedule(value: object): value is Schedule {
  return 'steps' in value;
}

function builtIn(written: string, version: string | undefined, release: Release): Profile {
  const name = BUILT_IN_PROFILE_NAMES.find((known) => known === written);
  if (!name)
    throw new InputError(`unknown profile ${quote(written)}${suggestion(written, BUILT_IN_PROFILE_NAMES)}`);
  const { byDefault, at, versions } = BUILT_IN_PROFILES[name];
  const build = version === undefined ? byDefault : at(version);
  if (!build) throw new InputError(`${name} has no version ${quote(version)}; it has ${versions}`);
  return build(release);
}

/** A bare duration is a fixed wait. In the other forms, what is left out stays as the base has it. */
function scheduleOf(spec: WaitsSpec, base: Schedule): Schedule {
  if (typeof spec === 'string') return stepped(microsOf(spec));
  const { first, factor, max, steps, tick } = spec;
  if (steps) return { ...stepped(...steps.map(microsOf)), jitter: spec.jitter ?? 0 };
  if (tick) return { steps: [microsOf(tick)], jitter: spec.jitter ?? 0, ticks: true };
  const jitter = spec.jitter ?? base.jitter;
  if ((first ?? factor ?? max) === undefined) return { ...base, jitter };
  const start = parseDuration(first) ?? base.steps.find((step) => step > 0) ?? 0;
  return exponential(start, factor ?? 2, parseDuration(max) ?? Math.max(start, ...base.steps), jitter);
}
