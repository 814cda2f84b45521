import type { Observation } from '../../../model/observations.ts';
import type { Handlers } from '../../../properties/property.ts';

export function observerOf(handlers: Handlers): (batch: readonly Observation[]) => void {
  return (batch) => {
    for (const seen of batch) (handlers[seen.kind] as ((seen: Observation) => void) | undefined)?.(seen);
  };
}
