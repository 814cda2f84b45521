/** What packet loss does to a connection: a message comes late, and a long one comes slowly. */
import { fraction } from '../kernel/random.ts';
import { KIB, MILLISECOND, SECOND, type Micros } from '../kernel/units.ts';
import type { World } from '../world.ts';

export interface Loss {
  /** Of all packets, in each direction. */
  readonly share: number;
  readonly until: Micros;
}

/** Linux's least retransmission timeout, which doubles with each loss of the same segment. */
const FIRST_RETRANSMIT = 200 * MILLISECOND;
const MOST_RETRANSMITS = 10;
/** A silent connection to etcd is pinged after 30 s, and replaced 10 s later (`keepaliveTime`, `keepaliveTimeout`). */
const LONGEST_SILENCE = 40 * SECOND;

/** A share of lost packets, and the bytes a second that one connection carries (recordings/costs/loss-paces.jsonl). */
const PACES: readonly (readonly [number, number])[] = [
  [0.01, 26_000_000],
  [0.02, 12_000_000],
  [0.03, 5_600_000],
  [0.05, 2_200_000],
  [0.07, 990_000],
  [0.1, 310_000],
  [0.15, 68_000],
  [0.2, 21_000],
  [0.3, 4_700],
  [0.5, 1_100],
];

/** What a sender's kernel takes at once. An estimate: it grows with the congestion window, which loss keeps small. */
export const SEND_BUFFER = 64 * KIB;

export function lossAt({ losses }: World, at: Micros): number {
  let kept = 1;
  for (const { share, until } of losses) if (at < until) kept *= 1 - share;
  return 1 - kept;
}

/** How late one message comes: 0 unless it is lost. */
export function retransmitDelay(world: World): Micros {
  let losses = 0;
  for (; losses < MOST_RETRANSMITS; losses++) {
    const loss = lossAt(world, world.now + delayAfter(losses));
    if (loss === 0 || fraction(world.random) >= loss) break;
  }
  return delayAfter(losses);
}

/** Between and beyond the recorded shares, it goes by a power of the share. */
export function paceUnder(loss: number): number {
  const upper = PACES.slice(1, -1).filter(([share]) => share < loss).length + 1;
  const [[lowShare, lowPace], [highShare, highPace]] = [PACES[upper - 1], PACES[upper]];
  return lowPace * (highPace / lowPace) ** (Math.log(loss / lowShare) / Math.log(highShare / lowShare));
}

/** How much longer so many bytes take under loss. Nothing holds up those that are left when it ends. */
export function transferTime(world: World, bytes: number, from = world.now): Micros {
  let [at, left] = [from, bytes];
  for (const { until } of world.losses) {
    if (until <= at || left <= 0) continue;
    const pace = paceUnder(lossAt(world, at)) / SECOND;
    if (left <= pace * (until - at)) return Math.floor(at + left / pace) - from;
    left -= pace * (until - at);
    at = until;
  }
  return at - from;
}

/** How late so many bytes come from etcd: the first of them, and then the rest. */
export function delayFromStore(world: World, bytes: number): Micros {
  const first = Math.min(retransmitDelay(world), LONGEST_SILENCE);
  return first + transferTime(world, bytes, world.now + first);
}

/** The delay that about one message in 10,000 meets. */
export function rareDelay(loss: number): Micros {
  const losses = loss < 1 ? Math.round(-4 / Math.log10(loss)) : MOST_RETRANSMITS;
  return delayAfter(Math.min(losses, MOST_RETRANSMITS));
}

function delayAfter(losses: number): Micros {
  return FIRST_RETRANSMIT * ((1 << losses) - 1);
}
