/** Puts the warnings about flow control on the lines of the objects and clients that they are about. */
import { flowControlConfig } from '../../../model/apf/config.ts';
import type { Release } from '../../../model/versions.ts';
import { settingsOf } from '../../config/cluster/flags/apiserver.ts';
import { textAt } from '../../ingest/import/fields.ts';
import { problemAt, type FoundObject } from '../../ingest/import/objects.ts';
import { valuesOf, type FlagMap } from '../../ingest/import/settle-flags.ts';
import type { Problem } from '../../io/input-error.ts';
import { quote } from '../../io/suggest.ts';
import type { InputDocument } from '../../io/yaml.ts';
import type { PlacedClient } from './cluster-file.ts';
import { flowControlWarnings, type FlowControlInput } from './flow-control.ts';

interface Surroundings {
  readonly objects: readonly FoundObject[];
  readonly clients: readonly PlacedClient[];
  readonly release: Release;
  readonly flags: FlagMap;
  /** The objects that have errors. */
  readonly unread: readonly InputDocument[];
}

export function riskyFlowControl({ objects, clients, release, flags, unread }: Surroundings): Problem[] {
  const schemas = objects.flatMap(({ manifest }) => (manifest.kind === 'FlowSchema' ? manifest : []));
  const levels = objects.flatMap(({ manifest }) =>
    manifest.kind === 'PriorityLevelConfiguration' ? manifest : [],
  );
  const settings = settingsOf(valuesOf(flags));
  const config = flowControlConfig({
    ...settings,
    release,
    schemas,
    levels,
    enabled: settings.priorityAndFairness,
  });
  const leaseHolders = clients
    .filter(({ client }) => client.leaderElection)
    .map(({ client: { name, groups = [], user: written = `system:serviceaccount:default:${name}` } }) => {
      const user = written.replaceAll('$(INDEX)', '0').replaceAll('$(NODE_NAME)', 'node-0');
      return {
        client: name,
        user,
        groups,
        namespace: /^system:serviceaccount:([^:]+):/.exec(user)?.[1] ?? 'kube-system',
      };
    });

  const input = { release, schemas, levels, config, leaseHolders, unread: outlineOf(unread) };
  return flowControlWarnings(input).flatMap(({ kind, name, field = '', message }) => {
    const object = objects.find(({ manifest }) => manifest.kind === kind && manifest.metadata.name === name);
    if (object) return problemAt(object.document, field, message);
    const owner =
      kind === 'client'
        ? clients.find(({ client }) => client.name === name)?.document.locate([field])
        : undefined;
    // A default object has no line. What changed it is among the user's objects or flags.
    const place = owner ?? objects.at(0)?.document.locate() ?? [...flags.values()].at(0)?.place;
    return place ? { file: place.file, line: place.line, message: `${kind} ${quote(name)}: ${message}` } : [];
  });
}

function outlineOf(unread: readonly InputDocument[]): FlowControlInput['unread'] {
  const texts = (kind: string, field: string): string[] =>
    unread.filter((document) => textAt(document, 'kind') === kind).map((document) => textAt(document, field));
  return {
    levels: texts('PriorityLevelConfiguration', 'metadata.name'),
    levelsOfSchemas: texts('FlowSchema', 'spec.priorityLevelConfiguration.name'),
  };
}
