/** What an informer remembers, and how a list changes it. */
import { NEVER, type Micros } from '../kernel/units.ts';
import { changesAfter } from '../objects/history.ts';
import { copyView, emptyView, type Tally } from '../objects/view.ts';
import { NONE, UNSET, type View } from '../protocol.ts';
import type { InformerSetup } from '../setup.ts';
import { clientOf, type ClientWorld, type Loop } from './fleet.ts';

/** What it has sent, or will send when its wait is over. */
export type Step = 'list' | 'watch-list' | 'resume' | 'rewatch';

export interface Informer {
  /** The id of its caller. */
  readonly loop: number;
  /** An index into its client's `informers`. */
  readonly declared: number;
  /** An index into `Fleet.queues`, or NONE. */
  readonly queue: number;
  /** What the node controller learns from it. */
  readonly shows: 'leases' | 'nodes' | '';
  /** The informer that this one is a surplus copy of, or NONE. */
  readonly copyOf: number;
  phase: 'off' | 'waiting' | 'asking' | 'filling' | 'watching' | 'stalled';
  step: Step;
  view: Tally;
  /** Deleted objects that it still holds, because nobody told it. */
  ghosts: number;
  synced: boolean;
  /** The newest version that it has seen, or UNSET. */
  last: number;
  /** `last` was refused, so lists name no version until one succeeds. */
  lastUnavailable: boolean;
  firstListPaged: boolean;
  /** What the current list's first page asked for. */
  listVersion: number;
  listLimit: number;
  askedAt: Micros;
  heardAt: Micros;
  sawEvent: boolean;
  /** Its last watch ended in the ordinary way, and the next is being opened. */
  renewing: boolean;
  /** The reaction that it used last, and how many times in a row. */
  reaction: number;
  reactionUses: number;
  backoffs: number;
  /** The last backoff or the last reset, whichever its profile counts from. */
  backoffMark: Micros;
  /** A wait that it has put off until after its relist. */
  owedWait: Micros;
  copiedAt: Micros;
}

type Identity = Pick<Informer, 'loop' | 'declared' | 'queue' | 'shows' | 'copyOf'>;

/** An informer as a new process has it. */
export function blankInformer({ loop, declared, queue, shows, copyOf }: Identity, now: Micros): Informer {
  return {
    loop,
    declared,
    queue,
    shows,
    copyOf,
    phase: 'off',
    step: 'list',
    view: emptyView(),
    ghosts: 0,
    synced: false,
    last: UNSET,
    lastUnavailable: false,
    firstListPaged: false,
    listVersion: UNSET,
    listLimit: 0,
    askedAt: now,
    heardAt: now,
    sawEvent: false,
    renewing: false,
    reaction: NONE,
    reactionUses: 0,
    backoffs: 0,
    backoffMark: now,
    owedWait: 0,
    copiedAt: -NEVER,
  };
}

export function informerOf(world: ClientWorld, loop: Loop): Informer {
  return world.fleet.informers[loop.slot];
}

export function declarationOf(world: ClientWorld, loop: Loop): InformerSetup {
  return clientOf(world, loop).informers[informerOf(world, loop).declared];
}

export function isCopy(informer: Informer): boolean {
  return informer.copyOf !== NONE;
}

export function heldView({ view, ghosts }: Informer): View {
  const held = copyView(view);
  held.count += ghosts;
  return held;
}

/** How many objects that it holds are missing from a list at `revision`. */
export function vanished(world: ClientWorld, loop: Loop, listed: View, revision: number): number {
  const { view, last, synced } = informerOf(world, loop);
  let count = synced ? listed.deletes - view.deletes : 0;
  if (count <= 0) return 0;
  // An object that came and went in the gap was never held.
  const { selection } = loop.caller;
  const collection = world.catalog.collections[world.catalog.selections[selection].resource];
  const neverHeld: Record<number, boolean> = {};
  for (const change of changesAfter(collection, last)) {
    if (change.revision > revision || !change.selections.includes(selection)) continue;
    if (change.type === 'added')
      for (const object of [change.object, ...change.alike]) neverHeld[object] = true;
    else if (change.type === 'deleted' && neverHeld[change.object]) count--;
  }
  return count;
}
