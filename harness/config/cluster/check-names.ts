/** The names in `etcd.overrides` and `accepted` must be those of something that the cluster has. */
import { PROPERTIES } from '../../../properties/catalog.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import type { Fault } from '../../io/validate.ts';
import type { Path } from '../../io/yaml.ts';
import { RESERVED_NAMES } from './check-clients.ts';
import type { Outline } from './outline.ts';

export function nameFaults({ cluster, stores }: Outline): Fault[] {
  const overrides = stores.filter(({ role }) => role === 'override').map(({ name }) => name);
  const properties = PROPERTIES.map(({ name }) => name);
  const offenders = [...(cluster.clients ?? []).map(({ name }) => name), ...RESERVED_NAMES];
  return [
    ...Object.keys(cluster.etcd?.overrides ?? {}).flatMap((name) =>
      among(
        ['etcd', 'overrides', name],
        'store',
        name,
        overrides,
        '; the flag etcd-servers-overrides makes one',
      ),
    ),
    ...(cluster.accepted ?? []).flatMap(({ property, client }, index) => [
      ...among(['accepted', index, 'property'], 'property', property, properties),
      ...among(['accepted', index, 'client'], 'client', client, offenders),
    ]),
  ];
}

function among(path: Path, what: string, name: string | undefined, known: string[], otherwise = ''): Fault[] {
  if (name === undefined || known.includes(name)) return [];
  return [{ path, message: `there is no ${what} ${quote(name)}${suggestion(name, known) || otherwise}` }];
}
