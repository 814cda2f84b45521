/** Lending and borrowing: how the server's seats are shared out, given each level's recent demand. */
import { sumOf } from '../kernel/table.ts';
import type { FlowControlConfig, LevelConfig } from './config.ts';

/** Of a level's seats in use plus its seats waiting. */
export interface Demand {
  /** The peak over the last period. */
  readonly highWatermark: number;
  readonly smoothed: number;
}

interface Claim {
  readonly floor: number;
  readonly target: number;
  readonly upper: number;
}

const MIN_TARGET = 0.001;
const SMOOTHING = 0.977;

/** Demand rises at once to mean plus deviation, and fades slowly (`seatDemandStats.update`, 1.30–1.37). */
export function smoothDemand(smoothed: number, mean: number, deviation: number): number {
  const envelope = mean + deviation;
  return Math.max(envelope, SMOOTHING * smoothed + (1 - SMOOTHING) * envelope);
}

/** Each level's limit on a server that has had no requests. */
export function idleLimits(config: FlowControlConfig): number[] {
  const none = config.levels.map(() => ({ highWatermark: 0, smoothed: 0 }));
  return currentLimits(config, none);
}

/** Each level's limit for the next period (`updateBorrowingLocked`, 1.30–1.37). */
export function currentLimits(config: FlowControlConfig, demands: readonly Demand[]): number[] {
  const { levels } = config;
  if (!config.enabled) return levels.map((level) => level.nominal);
  const seats = sumOf(levels, (level) => level.nominal);
  const claims = levels.map((level, index) => claimOf(level, demands[index]));
  if (!config.exemptSeatsSetAside) return claims.map(fairShare(claims, seats));

  const exempt = levels.findIndex((level) => level.type === 'exempt');
  const setAside = Math.max(levels[exempt].lower, demands[exempt].highWatermark);
  const limitedClaims = claims.toSpliced(exempt, 1);
  const lowers = sumOf(levels.toSpliced(exempt, 1), (level) => level.lower);
  const floors = sumOf(limitedClaims, (claim) => claim.floor);
  const left = seats - setAside;
  // Unless seats are short, the limited levels share out all of them, those set aside included.
  if (left > floors) return claims.map(fairShare(limitedClaims, seats)).with(exempt, setAside);
  const granted = left <= lowers ? 0 : (left - lowers) / (floors - lowers);
  return levels
    .map(({ lower }, index) => lower + Math.round((claims[index].floor - lower) * granted))
    .with(exempt, setAside);
}

function claimOf({ nominal, lower, upper }: LevelConfig, { highWatermark, smoothed }: Demand): Claim {
  const floor = Math.max(lower, Math.min(nominal, highWatermark));
  return { floor, target: Math.max(floor, smoothed, MIN_TARGET), upper };
}

/** Scales the targets alike, within bounds, to add up to `seats` (`computeConcurrencyAllocation`, 1.30–1.37). */
function fairShare(claims: readonly Claim[], seats: number): (claim: Claim) => number {
  const totalAt = (factor: number): number => sumOf(claims, (claim) => scaled(claim, factor));
  // The total is linear in the factor, except where a claim leaves its floor or meets its upper bound.
  const bends = claims
    .flatMap(({ floor, target, upper }) => [floor / target, upper / target])
    .sort((a, b) => a - b);
  const from = lastWhere(bends, (bend) => totalAt(bend) <= seats) ?? 0;
  const free = claims.filter(({ floor, target, upper }) => floor / target <= from && from < upper / target);
  const slope = sumOf(free, (claim) => claim.target);
  const factor = slope === 0 ? from : from + (seats - totalAt(from)) / slope;
  return (claim) => Math.round(scaled(claim, factor));
}

/** By halving, for a test that holds up to some value and for none after it. */
function lastWhere(sorted: readonly number[], holds: (value: number) => boolean): number | undefined {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(sorted[middle])) low = middle + 1;
    else high = middle;
  }
  return sorted[low - 1];
}

function scaled({ floor, target, upper }: Claim, factor: number): number {
  return Math.min(upper, Math.max(floor, factor * target));
}
