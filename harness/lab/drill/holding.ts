import { mix } from '../../../model/kernel/random.ts';
import { emptyView, type Tally } from '../../../model/objects/view.ts';
import type { KubeObject } from '../servers/client.ts';

export function revisionOf({ metadata }: { metadata?: { resourceVersion?: string } }): number {
  return Number(metadata?.resourceVersion ?? 0);
}

/** The real objects that one client was sent, each reduced to its part in a view's digest. */
export class Holding {
  private readonly parts = new Map<string, number>();

  constructor(objects: readonly KubeObject[] = []) {
    for (const object of objects) this.take(object);
  }

  /** Returns what that adds to the digest. */
  take(object: KubeObject, deleted = false): number {
    const key = `${object.metadata.namespace}/${object.metadata.name}`;
    const before = this.parts.get(key) ?? 0;
    const after = deleted
      ? 0
      : [...key].reduce((sum, letter) => mix(sum, letter.charCodeAt(0)), revisionOf(object));
    if (deleted) this.parts.delete(key);
    else this.parts.set(key, after);
    return (after - before) | 0;
  }

  view(): Tally {
    const digest = [...this.parts.values()].reduce((sum, part) => (sum + part) | 0, 0);
    return { ...emptyView(), count: this.parts.size, digest };
  }
}
