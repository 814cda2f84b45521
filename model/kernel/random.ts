/** A stream of random numbers, kept as plain data. Drawing from it advances it. */
export interface Random {
  state: number;
}

const GOLDEN_RATIO = 0x9e3779b9 | 0;

/** Mixes two integers into 32 well-spread bits. */
export function mix(first: number, second: number): number {
  let bits = (Math.imul(first | 0, GOLDEN_RATIO) + Math.imul(second | 0, 0x85ebca6b) + 0x632be5ab) | 0;
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return bits ^ (bits >>> 15);
}

/** The stream of one named owner, so that a change to one owner's draws disturbs no other's. */
export function randomStream(seed: number, owner: string, index = 0): Random {
  let state = mix(seed, Math.floor(seed / 2 ** 32));
  for (let at = 0; at < owner.length; at++) state = mix(state, owner.charCodeAt(at));
  return { state: mix(state, index) };
}

/** Uniform in [0, 1). */
export function fraction(random: Random): number {
  random.state = (random.state + GOLDEN_RATIO) | 0;
  return (mix(random.state, 0) >>> 0) / 2 ** 32;
}

/** A whole number in [low, high), or `low` when the two are equal. */
export function between(random: Random, low: number, high: number): number {
  return Math.floor(low + fraction(random) * (high - low));
}
