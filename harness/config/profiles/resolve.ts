/** From the form that users write to the model's. */
import assert from 'node:assert';
import { extend, type Profile } from '../../../model/clients/profile.ts';
import { exponential, stepped, type Schedule } from '../../../model/clients/pacing.ts';
import type { Release } from '../../../model/versions.ts';
import { microsOf, parseDuration } from '../../io/quantities.ts';
import { isRecord } from '../../io/yaml.ts';
import { BUILT_IN_PROFILES, type BuiltInProfileName } from './built-in.ts';
import type { ProfileSpec, WaitsSpec } from './schema.ts';

/** `named` is a built-in profile's name, or has passed `profileSchema`. */
export function resolveProfile(named: string | ProfileSpec, release: Release): Profile {
  const spec = typeof named === 'string' ? { extends: named as BuiltInProfileName } : named;
  const { byDefault, at } = BUILT_IN_PROFILES[spec.extends ?? 'client-go'];
  const build = spec.version === undefined ? byDefault : at(spec.version);
  assert(build, 'the version was checked');
  const { reactions = [], ...informer } = spec.informer ?? {};
  // As in client-go, a rate that is set holds for all groups together.
  const requests = { ...(spec.requests?.qps !== undefined && { limitPerGroup: false }), ...spec.requests };
  const rules = reactions.map(
    ({ wait = '0', ...rule }) => ({ ...rule, wait: wait === 'backoff' ? wait : microsOf(wait) }) as const,
  );
  return extend(overlaid(build(release), { ...spec, requests, informer }) as Profile, {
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
