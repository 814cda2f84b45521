import { setFlagsFromString } from 'node:v8';

/**
 * Every request that a steady cluster starts with is a long watch, from which V8 concludes that all requests
 * live long, and allocates millions of them in the old generation. The setting holds for the whole process,
 * so only our own programs make it, and the library does not.
 */
export function tuneEngine(): void {
  setFlagsFromString('--no-allocation-site-pretenuring');
}
