/** The model's numbered objects and selections, as real names, labels and URLs. */
import { SECOND } from '../../../model/kernel/units.ts';
import { holds, type Catalog, type Selection } from '../../../model/objects/catalog.ts';
import { nodeName } from '../../../model/objects/select.ts';
import { NONE, type ApiRequest } from '../../../model/protocol.ts';
import type { ResourceSetup } from '../../../model/setup.ts';
import { collectionPath } from '../servers/apply.ts';
import type { KubeObject } from '../servers/client.ts';
import { queryText } from '../servers/query.ts';
import { apiVersionOf, kindOf, type Place } from './kinds.ts';

/** About what the server adds to the smallest object: its uid, times and field managers. */
const OVERHEAD_BYTES = 500;

/** NONE for an object that the servers made themselves. */
export function objectNumber({ metadata: { name = '' } }: KubeObject): number {
  const [, word, digits] = /^(node|object|named)-(\d+)$/.exec(name) ?? [];
  return digits === undefined ? NONE : Number(digits) * (word === 'named' ? -1 : 1);
}

/** A `resource` is an index into `resources`. */
export class Layout {
  constructor(
    readonly resources: readonly ResourceSetup[],
    readonly catalog: Catalog,
  ) {}

  /** The objects that are there at the start, with those that only a client's name for them implies. */
  initialObjects(resource: number): number[] {
    const { initial, byObject } = this.catalog.collections[resource];
    const named = Object.keys(byObject).map(Number);
    return [...Array(initial).keys(), ...named.filter((object) => object < NONE)];
  }

  /** Every namespace that one of its objects is in, or may come to be in. */
  namespacesOf(resource: number): string[] {
    const spread = [...Array(this.resources[resource].namespaces).keys()];
    const named = Object.keys(this.catalog.collections[resource].byObject).map(Number);
    const names = [
      ...spread.map((index) => this.namespaceAt(resource, index)),
      ...named.map((object) => this.placeOf(resource, object).namespace),
    ];
    return [...new Set(names)].filter((name) => name !== '');
  }

  collectionUrl(resource: number, namespace = ''): string {
    const setup = this.resources[resource];
    return collectionPath(apiVersionOf(setup), setup.plural, namespace);
  }

  objectUrl(resource: number, object: number): string {
    const { name, namespace } = this.placeOf(resource, object);
    return `${this.collectionUrl(resource, namespace)}/${name}`;
  }

  /** What creates an object. */
  creation(resource: number, object: number): { url: string; method: 'POST'; body: KubeObject } {
    const setup = this.resources[resource];
    const collection = this.catalog.collections[resource];
    const place = this.placeOf(resource, object);
    const { name, namespace } = place;
    const labels = this.catalog.selections
      .filter((one) => one.resource === resource && this.isLabeled(one) && holds(collection, one, object))
      .map((selection) => [labelOf(selection), '']);
    const padding = 'x'.repeat(Math.max(0, setup.objectBytes - OVERHEAD_BYTES));
    const metadata = { name, namespace, labels: Object.fromEntries(labels), annotations: { padding } };
    const { kind, body } = kindOf(setup);
    return {
      url: this.collectionUrl(resource, namespace),
      method: 'POST',
      body: { apiVersion: apiVersionOf(setup), kind, metadata, ...body(place) },
    };
  }

  /** Of a list or a watch. `page` is the server's continue token. */
  readUrl(request: ApiRequest, page?: string): string {
    const { verb, resourceVersion, timeout } = request;
    const selection = this.catalog.selections[request.caller.selection];
    const { name, namespace, node } = this.pinnedBy(selection);
    const fields = [name && `metadata.name=${name}`, node && `spec.nodeName=${node}`].filter(Boolean);
    // A selector that matches everything still decides who answers.
    const matchAll = selection.filtered && fields.length === 0 && '!absent';
    const query = queryText({
      watch: verb === 'watch',
      fieldSelector: fields.join(','),
      labelSelector: this.isLabeled(selection) ? labelOf(selection) : matchAll,
      resourceVersion,
      resourceVersionMatch: request.match,
      limit: request.limit,
      continue: page,
      sendInitialEvents: request.sendInitialEvents,
      allowWatchBookmarks: request.bookmarks,
      timeoutSeconds: verb === 'watch' && Math.ceil(timeout / SECOND),
    });
    return `${this.collectionUrl(selection.resource, namespace)}?${query}`;
  }

  /** Whether the server ought to count a real object into a selection. */
  selects(selection: Selection, { metadata, spec }: KubeObject): boolean {
    const { name, namespace, node } = this.pinnedBy(selection);
    return (
      (name === '' || metadata.name === name) &&
      (namespace === '' || metadata.namespace === namespace) &&
      (node === '' || (spec as { nodeName?: string }).nodeName === node) &&
      (!this.isLabeled(selection) || labelOf(selection) in ((metadata.labels as object | undefined) ?? {}))
    );
  }

  /** Empty where a selection leaves it open. */
  pinnedBy(selection: Selection): Place {
    const { resource, object, node, namespaceIndex } = selection;
    if (object !== NONE) {
      const { name, namespace } = this.placeOf(resource, object);
      return { name, namespace: selection.namespace && namespace, node: '' };
    }
    return {
      name: '',
      namespace: namespaceIndex === NONE ? '' : this.namespaceAt(resource, namespaceIndex),
      node: node !== NONE && this.resources[resource].name === 'pods' ? nodeName(node) : '',
    };
  }

  /** A label stands in for any selector that the real objects have no field for. */
  private isLabeled({ resource, object, node, share }: Selection): boolean {
    return object === NONE && (share < 1 || (node !== NONE && this.resources[resource].name !== 'pods'));
  }

  private placeOf(resource: number, object: number): Place {
    const { perNode, namespaces } = this.resources[resource];
    const { byObject, nodes } = this.catalog.collections[resource];
    const naming = (byObject[object] as number[] | undefined)?.map((id) => this.catalog.selections[id]);
    const given = naming?.find(({ namespace }) => namespace !== '')?.namespace;
    const position = Math.abs(object);
    return {
      name: object < 0 ? `named-${position}` : perNode ? nodeName(object) : `object-${object}`,
      namespace: namespaces === 0 ? '' : (given ?? this.namespaceAt(resource, position % namespaces)),
      node: nodeName(position % nodes),
    };
  }

  /** A namespace keeps the name that a client gave it, since FlowSchemas match on those. */
  private namespaceAt(resource: number, index: number): string {
    const isNaming = (one: Selection): boolean => one.resource === resource && one.namespaceIndex === index;
    return this.catalog.selections.find(isNaming)?.namespace ?? `namespace-${index}`;
  }
}

function labelOf({ id }: Selection): string {
  return `selection-${id}`;
}
