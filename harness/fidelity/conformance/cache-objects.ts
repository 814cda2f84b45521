/** The objects of a cache episode: which of them each selector holds, and how an outcome spells them. */
import { mix } from '../../../model/kernel/random.ts';
import { holds } from '../../../model/objects/catalog.ts';
import { nodeName, objectKey } from '../../../model/objects/select.ts';
import type { ApiRequest, Change, Reply, View } from '../../../model/protocol.ts';
import type { Selector } from './cache-lab.ts';
import type { Asker, ModelLab } from './model-lab.ts';

/** Object n is on node n mod this. */
export const EPISODE_NODES = 3;
const NAMESPACE = 'asked';

export function objectName(object: number): string {
  return `object-${String(object).padStart(7, '0')}`;
}

export const EPISODE_SELECTORS = {
  none: {},
  label: { labelSelector: 'odd=true' },
  field: { fieldSelector: `spec.nodeName=${nodeName(0)}` },
  name: { fieldSelector: `metadata.name=${objectName(0)}` },
};

/** An object as the episode's `write`-th create or update left it, and for an event its type. */
export interface Sighting {
  readonly type?: string;
  readonly object: number;
  readonly write: number;
}

/** Such as `ADDED 0@1, MODIFIED 0@2`. The events that a watch begins with come in no order, so they are sorted. */
export function spell(sightings: readonly Sighting[]): string {
  const firstOther = sightings.findIndex(({ type }) => type !== 'ADDED');
  const initial = sightings.slice(0, firstOther < 0 ? undefined : firstOther);
  return [...initial.toSorted((a, b) => a.object - b.object), ...sightings.slice(initial.length)]
    .map(({ type, object, write }) => `${type ?? ''} ${object}@${write}`.trim())
    .join(', ');
}

/** Turns the model's views, which are only counts and digests, back into objects. */
export class EpisodeObjects {
  private readonly writeAt = new Map<number, number>();
  private writes = 0;

  constructor(
    private readonly lab: ModelLab,
    readonly resource: string,
  ) {
    lab.world.catalog.numbers[objectKey(lab.indexOf(resource), NAMESPACE, objectName(0))] = 0;
  }

  asker(selector: Selector): Asker {
    const matches = selector === 'label' ? 0.5 : 1;
    return { resource: this.resource, namespace: NAMESPACE, matches, ...EPISODE_SELECTORS[selector] };
  }

  beginWrite(): void {
    this.writes++;
  }

  noteWrite(revision: number): void {
    this.writeAt.set(revision, this.writes);
  }

  inAnswer({ request, revision, view, items }: Reply): string {
    const all = this.heldAt(request, revision, view);
    const offset = request.continue?.offset ?? 0;
    return spell(
      view === null
        ? all.filter(({ object }) => object === request.object)
        : all.slice(offset, offset + items),
    );
  }

  inWatch(request: ApiRequest): string {
    const initial = this.lab
      .seen('initial-events', request)
      .flatMap(({ revision, view }) => this.heldAt(request, revision, view));
    return spell([
      ...initial.map((sighting) => ({ ...sighting, type: 'ADDED' })),
      ...this.lab
        .seen('watch-event', request)
        .map(({ change }) => ({ ...this.sightingOf(change), type: change.type.toUpperCase() })),
    ]);
  }

  private get changes(): Change[] {
    return this.lab.world.observations.filter(
      (seen): seen is Change => seen.kind === 'commit' && seen.resource === this.resource,
    );
  }

  /** Nothing, if the view that the client was sent is not that of those objects. */
  private heldAt({ caller }: ApiRequest, revision: number, view: View | null): Sighting[] {
    const { collections, selections } = this.lab.world.catalog;
    const selection = selections[caller.selection];
    const selected = this.changes.filter(
      (change) =>
        change.revision <= revision && holds(collections[selection.resource], selection, change.object),
    );
    const latest = new Map(selected.map((change) => [change.object, change]));
    const held = [...latest.values()].filter(({ type }) => type !== 'deleted');
    const digest = held.reduce((sum, change) => (sum + mix(change.object, change.revision)) | 0, 0);
    if (view !== null && (view.digest !== digest || view.count !== held.length)) return [];
    return held.map((change) => this.sightingOf(change)).sort((a, b) => a.object - b.object);
  }

  private sightingOf({ object, revision }: Change): Sighting {
    const written = this.changes.findLast(
      (change) =>
        change.object === object && change.revision <= revision && this.writeAt.has(change.revision),
    );
    return { object, write: this.writeAt.get(written?.revision ?? 0) ?? 0 };
  }
}
