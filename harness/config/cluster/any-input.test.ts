import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../io/input-error.ts';
import { decodeText } from '../../io/text.ts';
import { parseDocuments } from '../../io/yaml.ts';
import { loadCluster, parseCluster } from './load.ts';
import { printCluster } from './print.ts';
import { resolveCluster } from './resolve.ts';
import { parseScenario } from './scenario-file.ts';
import { fixture } from './testing/files.ts';

const whole = await loadCluster(fixture('cluster-v1.yaml'));
const scenario = JSON.parse(readFileSync(fixture('scenario-v1.json'), 'utf8'));
const options = (numRuns: number) => ({ seed: 20, numRuns });

/** Undefined for a clear error. Any other error fails the test. */
function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    expect(error.message).toMatch(/^(?:[^\p{Cc}]|\n)+$/u);
    return undefined;
  }
}

function pathsIn(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    [key],
    ...pathsIn(inner).map((path) => [key, ...path]),
  ]);
}

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.string({ unit: 'binary', maxLength: 6 }),
  fc.constantFrom(
    null,
    0,
    1,
    -0,
    1.3,
    1e300,
    '',
    '1.30',
    '0',
    'no',
    '~',
    '5m',
    '1Gi',
    '# a: b',
    'constructor',
    '{{ .Values.a }}',
  ),
);

/** A document with one of its values replaced, at any depth. */
function altered(original: object) {
  return fc.tuple(fc.constantFrom(...pathsIn(original)), oddValue).map(([path, value]) => {
    const copy = structuredClone(original);
    const parent = path.slice(0, -1).reduce((inner, key) => Reflect.get(inner, key), copy);
    Reflect.set(parent, path.at(-1)!, value);
    return copy;
  });
}

/** Text that YAML could take for something else, in each field that holds free text. */
const awkwardText = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...' :#-*&\'"\n\r\uFEFF\u0085', '1.30', 'null', '0x1'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  ),
  maxLength: 3,
});
const awkwardCluster = fc.tuple(awkwardText, awkwardText, awkwardText).map(([name, reason, value]) => ({
  kubernetesVersion: '1.30',
  name,
  etcd: { flags: { 'wal-dir': value } },
  clients: [{ name, groups: [name], informers: [{ resource: 'pods', labelSelector: name }] }],
  accepted: [{ property: 'no-retry-storm', reason }],
}));

test('any bytes give a cluster or a clear error', () => {
  const clean = Buffer.from(printCluster(whole));
  const damaged = fc
    .tuple(
      fc.nat(clean.length),
      fc.nat(20),
      fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.string().map(Buffer.from)),
    )
    .map(([at, cut, noise]) => Buffer.concat([clean.subarray(0, at), noise, clean.subarray(at + cut)]));
  const syntax = fc
    .string({ unit: fc.constantFrom(...'[]{}:,-?&*!|>%#"\'\n a', '<<', '---\n', '!!set ') })
    .map(Buffer.from);
  fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), syntax, damaged), (bytes) => {
      attempt(() =>
        parseDocuments(decodeText(bytes)).map(({ value }) => resolveCluster(parseCluster(value))),
      );
    }),
    options(120),
  );
});

test('a cluster that loads prints to a file that loads the same, and resolves to plain data', () => {
  let loaded = 0;
  fc.assert(
    fc.property(fc.oneof(altered(whole), awkwardCluster), (value) => {
      const cluster = attempt(() => parseCluster(value));
      if (!cluster) return;
      loaded++;
      expect(parseCluster(parseDocuments(decodeText(Buffer.from(printCluster(cluster))))[0].value)).toEqual(
        cluster,
      );
      const resolved = attempt(() => resolveCluster(cluster)) ?? {};
      expect(JSON.parse(JSON.stringify(resolved))).toEqual(resolved);
    }),
    options(160),
  );
  expect(loaded).toBeGreaterThan(30);
});

test('any altered scenario gives a scenario or a clear error', () => {
  fc.assert(
    fc.property(altered(scenario), (value) => void attempt(() => parseScenario(value))),
    options(80),
  );
});
