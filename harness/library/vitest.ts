/** `kube-stampede/vitest`. Importing it adds the `toHold` matcher. */
import { expect } from 'vitest';
import { toHold, type Holding } from './to-hold.ts';

expect.extend({ toHold });

declare module 'vitest' {
  interface Matchers<T> {
    /** The result is complete and no `must` property is violated. A named one was exercised, and held. */
    toHold(holding?: Holding): T;
  }
}
