import { UNSET } from '../../../model/protocol.ts';

export type Query = { readonly resourceVersion?: number } & Readonly<
  Record<string, string | number | boolean | undefined>
>;

/** What is false, 0 or empty is not sent, but for a `resourceVersion` of 0. */
export function queryText(query: Query): string {
  const sent = Object.entries(query).filter(([name, value]) =>
    name === 'resourceVersion' ? (value ?? UNSET) !== UNSET : value,
  );
  return new URLSearchParams(sent.map(([name, value]): [string, string] => [name, `${value}`])).toString();
}
