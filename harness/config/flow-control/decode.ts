/** Reads any JSON value into the shape of the API's types, as the server's decoder does: null is absent. */
import { didYouMean, quote } from '../../io/suggest.ts';
import { isRecord } from '../../io/yaml.ts';

export interface FieldError {
  /** As the server spells it, such as `spec.rules[0].subjects`. */
  readonly field: string;
  readonly message: string;
}

/** Something that does not stop an object from being read. */
export interface Doubt extends FieldError {
  /** A real server would refuse the object for it. */
  readonly refused: boolean;
}

export interface Findings {
  readonly errors: FieldError[];
  readonly doubts: Doubt[];
}

type Decoder<Value> = (value: unknown, field: string, findings: Findings) => Value;
type Decoded<Fields> = { [Key in keyof Fields]: Fields[Key] extends Decoder<infer Value> ? Value : never };

/** From the server's spelling of a field, such as `spec.rules[0].subjects`. */
export function pathOfField(field: string): string[] {
  return field.split(/[.[\]]+/).filter(Boolean);
}

function expect(wanted: string, value: unknown, field: string, { errors }: Findings): void {
  if (value !== undefined && value !== null)
    errors.push({ field, message: `must be ${wanted}, not ${quote(value)}` });
}

const text: Decoder<string> = (value, field, findings) => {
  if (typeof value === 'string') return value;
  expect(typeof value === 'object' ? 'text' : 'text in quotes', value, field, findings);
  return '';
};

function unquote(value: string, field: string, { doubts }: Findings): void {
  doubts.push({ field, message: `a server refuses ${quote(value)} here; remove the quotes`, refused: true });
}

const int32: Decoder<number | undefined> = (value, field, findings) => {
  const number = typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
  if (typeof number !== 'number' || (number | 0) !== number) {
    expect('a whole number of at most 32 bits', value, field, findings);
    return undefined;
  }
  if (typeof value === 'string') unquote(value, field, findings);
  return number | 0;
};

const flag: Decoder<boolean> = (value, field, findings) => {
  if (value === 'true' || value === 'false') unquote(value, field, findings);
  else if (typeof value !== 'boolean') expect('true or false', value, field, findings);
  return value === true || value === 'true';
};

const ignored: Decoder<undefined> = () => undefined;

function optional<Value>(decode: Decoder<Value>): Decoder<Value | undefined> {
  return (value, field, findings) =>
    value === undefined || value === null ? undefined : decode(value, field, findings);
}

function list<Item>(decode: Decoder<Item>): Decoder<Item[]> {
  return (value, field, findings) => {
    if (Array.isArray(value)) return value.map((item, index) => decode(item, `${field}[${index}]`, findings));
    expect('a list', value, field, findings);
    return [];
  };
}

function asMap(value: unknown, field: string, findings: Findings): Record<string, unknown> {
  if (isRecord(value)) return value;
  expect('a map', value, field, findings);
  return {};
}

/** Labels and annotations play no part in flow control, so a value that is not text stops nothing here. */
const textMap: Decoder<Map<string, string>> = (value, field, findings) => {
  const entries = Object.entries(asMap(value, field, findings)).map(([key, item]): [string, string] => {
    if (typeof item === 'string') return [key, item];
    const message = `a server refuses ${quote(item)} as the value of ${quote(key)}; write it as text in quotes`;
    if (item !== null) findings.doubts.push({ field, message, refused: true });
    return [key, ''];
  });
  return new Map(entries);
};

function struct<Fields extends Record<string, Decoder<unknown>>>(fields: Fields): Decoder<Decoded<Fields>> {
  const known = Object.keys(fields);
  return (value, field, findings) => {
    const map = asMap(value, field, findings);
    const child = (key: string): string => (field === '' ? key : `${field}.${key}`);
    for (const key of Object.keys(map).filter((key) => !known.includes(key))) {
      const meant =
        key.endsWith('ConcurrencyShares') && known.find((name) => name.endsWith('ConcurrencyShares'));
      const hint = meant ? `; this API version calls it ${quote(meant)}` : didYouMean(key, known);
      const message = `unknown field ${quote(key)}, which a server drops and kubectl refuses${hint}`;
      findings.doubts.push({
        field: /^[\w-]{1,80}$/.test(key) ? child(key) : field,
        message,
        refused: false,
      });
    }
    return Object.fromEntries(
      known.map((key) => [key, fields[key](map[key], child(key), findings)]),
    ) as Decoded<Fields>;
  };
}

const SERVER_METADATA = [
  ...['namespace', 'uid', 'resourceVersion', 'generation', 'selfLink', 'creationTimestamp', 'managedFields'],
  ...['deletionTimestamp', 'deletionGracePeriodSeconds', 'ownerReferences', 'finalizers'],
];
const metadata = struct({
  ...Object.fromEntries(SERVER_METADATA.map((name) => [name, ignored])),
  name: text,
  generateName: text,
  labels: textMap,
  annotations: textMap,
});
const envelope = { apiVersion: ignored, kind: ignored, status: ignored, metadata };
const named = struct({ name: text });
const texts = list(text);

const subject = struct({
  kind: text,
  user: optional(named),
  group: optional(named),
  serviceAccount: optional(struct({ namespace: text, name: text })),
});
const resourceRule = struct({
  verbs: texts,
  apiGroups: texts,
  resources: texts,
  clusterScope: flag,
  namespaces: texts,
});
const nonResourceRule = struct({ verbs: texts, nonResourceURLs: texts });
const rule = struct({
  subjects: list(subject),
  resourceRules: list(resourceRule),
  nonResourceRules: list(nonResourceRule),
});

export const decodeSchema = struct({
  ...envelope,
  spec: struct({
    priorityLevelConfiguration: named,
    matchingPrecedence: int32,
    distinguisherMethod: optional(struct({ type: text })),
    rules: list(rule),
  }),
});

const limitResponse = struct({
  type: text,
  queuing: optional(struct({ queues: int32, handSize: int32, queueLengthLimit: int32 })),
});
const lending = { lendablePercent: int32, borrowingLimitPercent: int32, limitResponse };
const limited = struct({ nominalConcurrencyShares: int32, ...lending });
const limitedBeforeV1beta3: typeof limited = (value, field, findings) => {
  const { assuredConcurrencyShares, ...rest } = struct({ assuredConcurrencyShares: int32, ...lending })(
    value,
    field,
    findings,
  );
  return { nominalConcurrencyShares: assuredConcurrencyShares, ...rest };
};
const exempt = optional(struct({ nominalConcurrencyShares: int32, lendablePercent: int32 }));

export const decodeLevel = struct({
  ...envelope,
  spec: struct({ type: text, limited: optional(limited), exempt }),
});
export const decodeLevelBeforeV1beta3: typeof decodeLevel = struct({
  ...envelope,
  spec: struct({ type: text, limited: optional(limitedBeforeV1beta3), exempt }),
});

export type DecodedMetadata = ReturnType<typeof metadata>;
export type DecodedSubject = ReturnType<typeof subject>;
export type DecodedRule = ReturnType<typeof rule>;
export type DecodedSchemaSpec = ReturnType<typeof decodeSchema>['spec'];
export type DecodedLevelSpec = ReturnType<typeof decodeLevel>['spec'];
