/** The outer retry layer's decisions: what an informer does about a fault, and how long it waits first. */
import type { Micros } from '../kernel/units.ts';
import { among } from './faults.ts';
import type { Process } from './fleet.ts';
import type { Informer } from './informer-state.ts';
import type { Fault, InformerPolicy, Place, Reaction } from './profile.ts';
import { waitAfter } from './pacing.ts';

export type ExactPlace = Exclude<Place, 'list'>;

const CARRY_ON: Reaction = { action: 'retry', wait: 0 };

export function isListPlace(place: ExactPlace): boolean {
  return place === 'first-list' || place === 'relist' || place === 'page';
}

export function isRoutine(fault: Fault): boolean {
  return fault === 'closed' || fault === 'silence';
}

function applies({ places, faults }: Reaction, place: ExactPlace, fault: Fault): boolean {
  const here = !places || places.includes(place) || (isListPlace(place) && places.includes('list'));
  return here && (faults ? among(faults, fault) : !isRoutine(fault));
}

export function chooseReaction(
  informer: Informer,
  { reactions }: InformerPolicy,
  place: ExactPlace,
  fault: Fault,
): Reaction {
  const spent = ({ times }: Reaction, index: number): boolean =>
    times !== undefined && index === informer.reaction && informer.reactionUses >= times;
  const index = reactions.findIndex((rule, at) => applies(rule, place, fault) && !spent(rule, at));
  informer.reactionUses = index === informer.reaction ? informer.reactionUses + 1 : 1;
  informer.reaction = index;
  return index < 0 ? CARRY_ON : reactions[index];
}

/** `quiet` is `NewExponentialBackoffManager`, and `period` is `Backoff.DelayWithReset`, used from 1.36. */
export function nextBackoff(informer: Informer, policy: InformerPolicy, owner: Process, now: Micros): Micros {
  const { backoffResetOn } = policy;
  const timed = backoffResetOn === 'quiet' || backoffResetOn === 'period';
  const resets = timed && now - informer.backoffMark > policy.backoffResetAfter;
  if (resets) informer.backoffs = 0;
  if (resets || backoffResetOn === 'quiet') informer.backoffMark = now;
  return waitAfter(policy.backoff, informer.backoffs++, owner.random, now - owner.startedAt);
}
