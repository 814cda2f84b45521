/** What packet loss does to a connection. */
import { fraction } from '../kernel/random.ts';
import { MILLISECOND, type Micros } from '../kernel/units.ts';
import type { World } from '../world.ts';

/** Linux's least retransmission timeout, which doubles with each loss of the same segment. */
const FIRST_RETRANSMIT = 200 * MILLISECOND;
const MOST_RETRANSMITS = 10;

/** How late one message comes: 0 unless it is lost. */
export function retransmitDelay(world: World): Micros {
  const { loss } = world.conditions;
  if (loss === 0) return 0;
  let losses = 0;
  while (losses < MOST_RETRANSMITS && fraction(world.random) < loss) losses++;
  return delayAfter(losses);
}

/** The delay that about one message in 10,000 meets. */
export function rareDelay(loss: number): Micros {
  const losses = loss < 1 ? Math.round(-4 / Math.log10(loss)) : MOST_RETRANSMITS;
  return delayAfter(Math.min(losses, MOST_RETRANSMITS));
}

function delayAfter(losses: number): Micros {
  return FIRST_RETRANSMIT * ((1 << losses) - 1);
}
