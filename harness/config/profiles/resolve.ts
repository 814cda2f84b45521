/** From the form that users write to the model's. */
import { extend, type InformerPolicy, type Overrides, type Profile } from '../../../model/clients/profile.ts';
import { exponential, stepped, type Schedule } from '../../../model/clients/pacing.ts';
import type { Micros } from '../../../model/kernel/units.ts';
import type { Release } from '../../../model/versions.ts';
import { InputError } from '../../io/input-error.ts';
import { microsOf } from '../../io/quantities.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import { BUILT_IN_PROFILES } from './built-in.ts';
import { BUILT_IN_PROFILE_NAMES, type ProfileSpec, type WaitsSpec } from './schema.ts';

/** `spec` is a built-in profile's name, or has passed `profileSchema`. */
export function resolveProfile(spec: string | ProfileSpec, release: Release): Profile {
  if (typeof spec === 'string') return builtIn(spec, undefined, release);
  const base = builtIn(spec.extends ?? 'client-go', spec.version, release);
  return extend(base, overridesOf(spec, base));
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

function given<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}

function time(written: string | undefined): Micros | undefined {
  return written === undefined ? undefined : microsOf(written);
}

/** A bare duration is a fixed wait. In the other forms, what is left out stays as the base has it. */
function scheduleOf(spec: WaitsSpec | undefined, base: Schedule): Schedule {
  if (spec === undefined) return base;
  if (typeof spec === 'string') return stepped(microsOf(spec));
  const { first, factor, max, steps, tick } = spec;
  if (steps) return { ...stepped(...steps.map(microsOf)), jitter: spec.jitter ?? 0 };
  if (tick) return { steps: [microsOf(tick)], jitter: spec.jitter ?? 0, ticks: true };
  const jitter = spec.jitter ?? base.jitter;
  if ((first ?? factor ?? max) === undefined) return { ...base, jitter };
  const start = time(first) ?? base.steps.find((step) => step > 0) ?? 0;
  return exponential(start, factor ?? 2, time(max) ?? Math.max(start, ...base.steps), jitter);
}

function overridesOf(spec: ProfileSpec, base: Profile): Overrides {
  const { requests = {}, leaderElection: election = {}, process: lifecycle = {}, workQueue = {} } = spec;
  return {
    requests: given({
      ...requests,
      delay: scheduleOf(requests.delay, base.requests.delay),
      timeout: time(requests.timeout),
      // As in client-go, a rate that is set holds for all groups together.
      limitPerGroup: requests.limitPerGroup ?? (requests.qps === undefined ? undefined : false),
    }),
    informer: informerOverrides(spec.informer ?? {}, base.informer),
    leaderElection: given({
      ...election,
      leaseDuration: time(election.leaseDuration),
      renewDeadline: time(election.renewDeadline),
      retryPeriod: time(election.retryPeriod),
      requestTimeout: time(election.requestTimeout),
    }),
    process: given({
      cacheSyncTimeout: time(lifecycle.cacheSyncTimeout),
      restartDelay: scheduleOf(lifecycle.restartDelay, base.process.restartDelay),
    }),
    workQueue: given({ ...workQueue, backoff: scheduleOf(workQueue.backoff, base.workQueue.backoff) }),
  };
}

function informerOverrides(
  spec: NonNullable<ProfileSpec['informer']>,
  base: InformerPolicy,
): Partial<InformerPolicy> {
  const { watchTimeout } = spec;
  return given({
    ...spec,
    firstList: { ...base.firstList, ...given(spec.firstList ?? {}) },
    relist: { ...base.relist, ...given(spec.relist ?? {}) },
    reactions: spec.reactions?.map(({ wait = '0', ...rule }) => ({
      ...given(rule),
      wait: wait === 'backoff' ? wait : microsOf(wait),
    })),
    backoff: scheduleOf(spec.backoff, base.backoff),
    backoffResetAfter: time(spec.backoffResetAfter),
    turnaround: time(spec.turnaround),
    shortWatch: time(spec.shortWatch),
    watchTimeout: watchTimeout && { min: microsOf(watchTimeout.min), max: microsOf(watchTimeout.max) },
    silenceTimeout: time(spec.silenceTimeout),
    relistInterval: time(spec.relistInterval),
    extraLoopInterval: time(spec.extraLoopInterval),
  });
}
