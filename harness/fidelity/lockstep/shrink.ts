/**
 * fast-check's own shrinker tries hundreds of sequences, and each costs seconds on a real server. This one
 * drops ever smaller stretches, and takes a few dozen tries.
 */
const MOST_TRIES = 100;

/** `stillDiffers` gives the part of a candidate that shows a difference, or null. */
export async function shrink<Item>(
  items: readonly Item[],
  stillDiffers: (candidate: readonly Item[]) => Promise<readonly Item[] | null>,
): Promise<readonly Item[]> {
  let least = items;
  let tries = 0;
  for (let stretch = items.length; stretch >= 1;) {
    const before = least.length;
    for (let start = 0; start < least.length && tries < MOST_TRIES;) {
      const smaller = await stillDiffers(least.toSpliced(start, stretch));
      tries++;
      if (smaller === null) start += stretch;
      else least = smaller;
    }
    // Dropping a step can free an earlier one whose label it used.
    if (stretch > 1 || least.length === before)
      stretch = stretch === 1 ? 0 : Math.ceil(Math.min(stretch, least.length) / 2);
  }
  return least;
}
