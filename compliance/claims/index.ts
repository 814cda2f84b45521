import type { Claim } from '../claim.ts';
import * as cache from './cache.ts';
import * as clients from './clients.ts';
import * as flowControl from './flow-control.ts';
import * as scale from './scale.ts';
import * as shuffleSharding from './shuffle-sharding.ts';
import * as storage from './storage.ts';

export const CLAIMS: readonly Claim[] = [cache, clients, flowControl, scale, shuffleSharding, storage]
  .flatMap((claims): Claim[] => Object.values(claims))
  .sort((a, b) => a.number - b.number);
