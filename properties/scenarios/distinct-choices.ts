/** What the fixed set aims each fault at: every target, less those that would only repeat another. */
import type { AnyKind, Command } from '../../model/commands.ts';
import type { Aim } from '../../model/faults/kind.ts';
import { sharedLevelOf } from '../../model/faults/targets.ts';
import type { Setup } from '../../model/setup.ts';

type Choice = Readonly<Record<string, unknown>>;

/** client-go's page. A collection that fits in one is read in one piece, and never by its size does harm. */
const LARGE_COLLECTION = 500;

export function distinctChoices(setup: Setup, kind: AnyKind, aims: readonly Aim[]): Choice[] {
  const all = aims.flatMap((aim) =>
    Object.entries(aim).reduce<Choice[]>(
      (made, [name, values = []]) =>
        made.flatMap((choice) => [...new Set(values)].map((value) => ({ ...choice, [name]: value }))),
      [{}],
    ),
  );
  // An ordinary event that meets every client at once needs no run for each.
  const meetsEveryone =
    kind.likelihood === 'routine' &&
    all.some((choice) => !('client' in choice) && !kind.isUnusual?.(choice as Command));
  const likeness = (choice: Choice): string =>
    JSON.stringify(
      Object.entries(choice).flatMap(([name, value]) => {
        if (name === 'client' && meetsEveryone) return [];
        // Servers are alike. A client treats all that it reads alike, so one of its resources stands for the rest.
        if (typeof value === 'number' || (name === 'resource' && 'client' in choice)) return name;
        if (name === 'beside')
          return [
            name,
            setup.clients.filter((each) => each.name === value).map((each) => sharedLevelOf(setup, each)),
          ];
        return [name, name === 'resource' ? natureOf(setup, String(value)) : value];
      }),
    );
  return [...new Map(all.toReversed().map((choice) => [likeness(choice), choice])).values()].toReversed();
}

/** Each large collection counts, but of small ones, or of many types of one size, only who reads them, and how, matters. */
function natureOf(setup: Setup, name: string): unknown {
  const { objects, objectBytes, servedBy, store } = setup.resources.filter((each) => each.name === name)[0];
  const reads = setup.clients.map(({ informers, polls }) =>
    [...informers, ...polls]
      .filter(({ resource }) => setup.resources[resource].name === name)
      .map(({ fieldSelector }) => fieldSelector),
  );
  return [reads, servedBy, store, objects > LARGE_COLLECTION && [objects, objectBytes]];
}
