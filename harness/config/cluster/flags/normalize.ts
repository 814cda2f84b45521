import { z } from 'zod';
import { isRecord, type Path } from '../../../io/yaml.ts';

/** By name, without dashes. */
export type Flags = Record<string, string>;

/** Given twice, these add up. For any other flag the last one counts. */
const LIST_FLAGS = ['feature-gates', 'etcd-servers', 'etcd-servers-overrides', 'watch-cache-sizes'];

interface WrittenFlag {
  readonly name: string;
  /** Undefined when it cannot be a flag's value. */
  readonly value: string | undefined;
  /** Its key or index. */
  readonly step: string | number;
}

function textOf(value: unknown, nested = false): string | undefined {
  if (value === null || value === undefined) return '';
  if (typeof value !== 'object') return String(value).trim();
  if (nested) return undefined;
  const parts = Object.entries(value).map(([key, item]) => {
    const text = textOf(item, true);
    return Array.isArray(value) || text === undefined ? text : `${key}=${text}`;
  });
  return parts.includes(undefined) ? undefined : parts.join(',');
}

function writtenFlags(flags: unknown): WrittenFlag[] {
  const written: WrittenFlag[] = [];
  const add = (step: string | number, name: string, value: string | undefined): void => {
    written.push({ step, name: name.trim().replace(/^-+/, '').replaceAll('_', '-'), value });
  };
  const addArgument = (step: string | number, argument: string, following?: unknown): boolean => {
    const [, name, value] = /^([^=\s]*)(?:\s*[=\s]\s*(.*))?$/s.exec(argument.trim()) ?? [];
    // As on a command line: `--event-ttl`, then `1h`.
    const next = isRecord(following) || following === undefined ? undefined : textOf(following);
    const takesNext = value === undefined && name.startsWith('-') && next !== undefined && !/^-\D/.test(next);
    add(step, name, takesNext ? next : (value?.replace(/^(["'])(.*)\1$/s, '$2') ?? 'true'));
    return takesNext;
  };
  if (isRecord(flags)) {
    for (const [name, value] of Object.entries(flags)) {
      // In `{ --watch-cache=false }`, YAML sees a key with no value.
      if (value === null && name.includes('=')) addArgument(name, name);
      else add(name, name, textOf(value));
    }
  }
  const items: unknown[] = Array.isArray(flags) ? flags : [];
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    if (typeof item === 'string') index += Number(addArgument(index, item, items[index + 1]));
    else if (!isRecord(item)) add(index, '', undefined);
    else if (typeof item.name === 'string') add(index, item.name, textOf(item.value));
    else for (const [name, value] of Object.entries(item)) add(index, name, textOf(value));
  }
  return written;
}

/** Reads a map, a list of arguments, or kubeadm's list of `{ name, value }`, with or without dashes. */
export function normalizeFlags(flags: unknown): Flags {
  const values = new Map<string, string>();
  for (const { name, value } of writtenFlags(flags)) {
    if (name === '' || value === undefined) continue;
    const earlier = LIST_FLAGS.includes(name) ? values.get(name) : undefined;
    values.set(name, earlier ? `${earlier},${value}` : value);
  }
  return Object.fromEntries(values);
}

/** Where in a map or list of flags one of them was written. */
export function pathToFlag(flags: unknown, flag: string): Path {
  const written = writtenFlags(flags).findLast(({ name }) => name === flag);
  return written ? [written.step] : [];
}

export const flagsSchema: z.ZodType<Flags> = z
  .unknown()
  .transform((flags, context) => {
    const refuse = (path: PropertyKey[], message: string): void => {
      context.issues.push({ code: 'custom', input: flags, path, message });
    };
    if (typeof flags !== 'object') refuse([], 'expected a map or a list of flags, found plain text');
    for (const { name, value, step } of writtenFlags(flags)) {
      if (!/^[a-z\d][\w.-]*$/i.test(name) || value === undefined) {
        refuse([step], 'expected a flag and its value, such as event-ttl: 1h or --event-ttl=1h');
      } else if (/\s--[a-z]/.test(value)) refuse([step], 'holds several flags; give each its own line');
    }
    return normalizeFlags(flags);
  })
  .meta({ type: ['object', 'array'] });
