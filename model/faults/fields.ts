/** The fields of commands. Each says what a scenario file may hold, and what the search draws. */

/** Both ends are included. A `fractional` range also holds numbers that are not whole. */
export interface Range {
  readonly min: number;
  readonly max: number;
  readonly fractional?: boolean;
}

/** The search draws from the range, which is never narrowed to get a green run. A file may go up to `limit`. */
export interface Amount extends Range {
  readonly is: 'amount';
  /** The most that is nothing out of the ordinary. */
  readonly usual: number;
  /** For a search that uses one value: strong enough to hurt, and long enough to be met one wait later. */
  readonly typical: number;
  readonly limit: number | 'duration' | 'rate' | 'count';
}

/** A `backend` is an aggregated server, and a `service` that of admission webhooks. */
type Named = 'resource' | 'client' | 'store' | 'backend' | 'service';

type Shape =
  | Amount
  | { readonly is: 'name'; readonly of: Named }
  | { readonly is: 'server'; readonly words: readonly string[] }
  | { readonly is: 'choice'; readonly values: readonly string[] }
  | { readonly is: 'flag' };

/** `value` is never set. It carries the field's type. */
export type Field<Value = unknown> = Shape & { readonly optional?: true; readonly value?: [Value] };
export type Fields = Readonly<Record<string, Field>>;

type ValueOf<Of> = Of extends Field<infer Value> ? Value : never;
type OptionalIn<All> = {
  [Name in keyof All]: All[Name] extends { optional: true } ? Name : never;
}[keyof All];

export type ValuesOf<All> = { [Name in Exclude<keyof All, OptionalIn<All>>]: ValueOf<All[Name]> } & {
  [Name in OptionalIn<All>]?: ValueOf<All[Name]>;
};

export function amount(limit: Amount['limit'], drawn: Omit<Amount, 'is' | 'limit'>): Field<number> {
  return { is: 'amount', limit, ...drawn };
}

/** The name of something that the cluster has. */
export function name(of: Named): Field<string> {
  return { is: 'name', of };
}

/** A server's number, from 0, or one of the words. */
export function server<Word extends string = never>(...words: Word[]): Field<number | NoInfer<Word>> {
  return { is: 'server', words };
}

export function choice<Word extends string>(...values: Word[]): Field<Word> {
  return { is: 'choice', values };
}

export const FLAG: Field<boolean> = { is: 'flag' };

export function optional<Value>(field: Field<Value>): Field<Value> & { readonly optional: true } {
  return { ...field, optional: true };
}
