/** Checks a document against a zod schema, and words what is wrong for the person who wrote it. */
import type { z } from 'zod';
import { InputError, type Problem } from './input-error.ts';
import { quote, suggestion } from './suggest.ts';
import type { InputDocument, Path } from './yaml.ts';

/** Something wrong at a path in a document. */
export interface Fault {
  readonly path: Path;
  readonly message: string;
}

export type Validated<Value> = { value: Value; faults?: undefined } | { value?: undefined; faults: Fault[] };

const TYPE_WORDS: Record<string, string> = {
  object: 'a map',
  record: 'a map',
  array: 'a list',
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

export function validate<Value>(schema: z.ZodType<Value>, value: unknown): Validated<Value> {
  const result = schema.safeParse(value, { error: wording, reportInput: true });
  return result.success ? { value: result.data } : { faults: result.error.issues.flatMap(faultsOf) };
}

/** The document's value as the schema reads it. Throws all its problems together. */
export function validated<Value>(schema: z.ZodType<Value>, document: InputDocument): Value {
  const result = validate(schema, document.value);
  if (result.faults) throw new InputError(problemsIn(document, result.faults));
  return result.value;
}

/** Gives each fault its place and its field's name, in the order of the file. */
export function problemsIn(document: InputDocument, faults: readonly Fault[]): Problem[] {
  return faults
    .map(({ path, message }) => ({
      ...document.locate(path),
      message: path.length === 0 ? message : `${fieldName(path)}: ${message}`,
    }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}

/** Such as `clients[0].informers[1].resource`. */
export function fieldName(path: Path): string {
  const spell = (step: PropertyKey): string => {
    if (typeof step === 'number') return `[${step}]`;
    return /^[\w-]{1,80}$/.test(String(step)) ? `.${String(step)}` : `[${quote(String(step))}]`;
  };
  return path.map(spell).join('').replace(/^\./, '');
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  const found = quote(issue.input);
  if (issue.input === undefined) return 'is required';
  switch (issue.code) {
    case 'invalid_type':
      return `expected ${TYPE_WORDS[issue.expected] ?? issue.expected}, found ${found}`;
    case 'invalid_value':
      return notAmong(issue.input, issue.values);
    case 'too_big':
      return typeof issue.input === 'number'
        ? `${found} is past the limit of ${issue.maximum}`
        : `is longer than the limit of ${issue.maximum}`;
    case 'too_small':
      if (typeof issue.input !== 'number') return issue.minimum === 1 ? 'must not be empty' : undefined;
      return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}, found ${found}`;
    case 'unrecognized_keys':
      // Only here is the schema at hand. `faultsOf` makes a message for each key from these names.
      return Object.keys((issue.inst as z.ZodObject).shape).join(' ');
    case 'invalid_union': {
      const { discriminator, options } = issue as { discriminator?: string; options?: unknown[] };
      if (discriminator === undefined) return `cannot be ${found}`;
      const tag = (issue.input as Record<string, unknown>)[discriminator];
      return tag === undefined ? 'is required' : notAmong(tag, options ?? []);
    }
    default:
      return undefined;
  }
}

function notAmong(value: unknown, choices: readonly unknown[]): string {
  if (choices.length === 1) return `expected ${quote(choices[0])}, found ${quote(value)}`;
  return `cannot be ${quote(value)}${suggestion(typeof value === 'string' ? value : '', choices.map(String))}`;
}

function faultsOf(issue: z.core.$ZodIssue): Fault[] {
  const { path, message } = issue;
  const within = (issues: readonly z.core.$ZodIssue[]): Fault[] =>
    issues.flatMap(faultsOf).map((fault) => ({ ...fault, path: [...path, ...fault.path] }));
  if (issue.code === 'unrecognized_keys') {
    const known = message.split(' ');
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `unknown field${suggestion(key, known)}`,
    }));
  }
  if (issue.code === 'invalid_key') return within(issue.issues);
  if (issue.code === 'invalid_union') {
    // The alternative that was meant is the one of the right type, with the least wrong.
    const ofRightType = issue.errors.filter(
      (issues) => !issues.some((inner) => inner.code === 'invalid_type' && inner.path.length === 0),
    );
    const shallow = (faults: Fault[]): number => Number(faults.some((f) => f.path.length === path.length));
    const [meant] = ofRightType.map(within).sort((a, b) => shallow(a) - shallow(b) || a.length - b.length);
    if (meant) return meant;
  }
  return [{ path, message }];
}
