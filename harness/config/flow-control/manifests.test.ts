import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_LEVELS, defaultSchemas } from '../../../model/apf/defaults.ts';
import {
  ALL_RESOURCES,
  flowSchema,
  groupSubject,
  priorityLevel,
} from '../../../model/apf/testing/fixtures.ts';
import { releaseOf } from '../../../model/versions.ts';
import { readFlowControlObject, servesApiVersion } from './manifests.ts';
import { graft } from './testing/graft.ts';

const release = releaseOf('1.33');
const read = (value: unknown) => readFlowControlObject(value, release);
const refusedFields = (value: unknown) => read(value).errors.map(({ field }) => field);
const schema = (spec: object, name = 'x') => flowSchema(name, spec);
const level = (version: string, limited: object, metadata = {}) => ({
  apiVersion: `flowcontrol.apiserver.k8s.io/${version}`,
  kind: 'PriorityLevelConfiguration',
  metadata: { name: 'x', ...metadata },
  spec: { type: 'Limited', limited: { limitResponse: { type: 'Reject' }, ...limited } },
});
const DEFAULTS = [...DEFAULT_LEVELS, ...defaultSchemas(release)];

test('every default object reads back as itself, also as kubectl exports it', () => {
  for (const object of DEFAULTS) {
    const annotations = { 'apf.kubernetes.io/autoupdate-spec': 'true' };
    const metadata = {
      ...object.metadata,
      annotations,
      uid: 'u',
      generation: 1,
      creationTimestamp: null,
      managedFields: [{}],
    };
    const exported = { ...object, metadata, status: { conditions: [{ type: 'Dangling' }] } };
    expect(read(exported)).toEqual({ object, errors: [], decodes: true, doubts: [] });
  }
});

test.each([
  ['v1beta1', { assuredConcurrencyShares: 7 }, {}, 7],
  ['v1beta2', { assuredConcurrencyShares: 0 }, {}, 30],
  ['v1beta2', { nominalConcurrencyShares: 7 }, {}, 30],
  ['v1beta3', { nominalConcurrencyShares: 0 }, {}, 30],
  [
    'v1beta3',
    { nominalConcurrencyShares: 0 },
    { 'flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares': '' },
    0,
  ],
])('%s with %j and the annotations %j has %i shares in v1', (version, limited, annotations, shares) => {
  const { object, doubts } = read(level(version, limited, { annotations }));
  expect(object).toMatchObject(level('v1', { nominalConcurrencyShares: shares }));
  expect(doubts[0]).toMatchObject({ field: 'apiVersion', refused: true });
});

test('v1beta3 is served until 1.31', () => {
  const { apiVersion } = level('v1beta3', {});
  expect([
    servesApiVersion(releaseOf('1.31'), apiVersion),
    servesApiVersion(releaseOf('1.32'), apiVersion),
  ]).toEqual([true, false]);
});

test('an unknown field is dropped, with a hint', () => {
  const { doubts } = read(level('v1', { lendablePrecent: 5, assuredConcurrencyShares: 5 }));
  expect(doubts.map(({ field, message }) => `${field}: ${message}`)).toEqual([
    expect.stringMatching(/^spec\.limited\.lendablePrecent: .*did you mean "lendablePercent"/),
    expect.stringMatching(/calls it "nominalConcurrencyShares"/),
  ]);
  expect(read(level('v1', JSON.parse('{"__proto__": {"lendablePercent": 5}}'))).object).toEqual(
    read(level('v1', {})).object,
  );
});

test('a quoted number is read, and marked as something that a server refuses', () => {
  expect(read(schema({ matchingPrecedence: '70' }))).toMatchObject({
    object: { spec: { matchingPrecedence: 70 } },
    doubts: [{ field: 'spec.matchingPrecedence', refused: true }],
  });
});

const urls = (...nonResourceURLs: string[]) =>
  schema({
    rules: [{ subjects: [groupSubject('g')], nonResourceRules: [{ verbs: ['get'], nonResourceURLs }] }],
  });
const exempt = (spec: object) => ({ ...DEFAULT_LEVELS[0], spec: { type: 'Exempt', ...spec } });

test.each([
  [[], ['']],
  [{ apiVersion: 'v1', kind: 'Flowschema' }, ['apiVersion', 'kind']],
  [
    level('v1', {}, { annotations: { 'flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares': '' } }),
    ['metadata.annotations'],
  ],
  [schema({}, 'Bad_Name'), ['metadata.name']],
  [level('v1', {}, { name: null, generateName: 'pool-' }), []],
  [
    level('v1', {}, { labels: { a: 'b c' }, annotations: { 'a/b/c': '' } }),
    ['metadata.labels', 'metadata.annotations'],
  ],
  [
    schema({ matchingPrecedence: -1, distinguisherMethod: {} }),
    ['spec.matchingPrecedence', 'spec.distinguisherMethod.type'],
  ],
  [schema({ matchingPrecedence: 2 ** 31, rules: {} }), ['spec.matchingPrecedence', 'spec.rules']],
  [schema({ rules: [null] }), ['spec.rules[0].subjects', 'spec.rules[0]']],
  [
    schema({
      rules: [
        { subjects: [groupSubject('g')], resourceRules: [{ ...ALL_RESOURCES, namespaces: ['*', 'A'] }] },
      ],
    }),
    ['spec.rules[0].resourceRules[0].namespaces'],
  ],
  [urls('/', '/*', '/a/*', '/a/'), []],
  [
    urls('', 'a', '/a b', '/a//b', '/a*', '/*/a', '/*/*'),
    [0, 1, 2, 3, 4, 5, 6].map((at) => `spec.rules[0].nonResourceRules[0].nonResourceURLs[${at}]`),
  ],
  [level('v1beta2', { assuredConcurrencyShares: -1 }), ['spec.limited.assuredConcurrencyShares']],
  [priorityLevel('x', { shares: 1, queues: 10_000_001 }), ['spec.limited.limitResponse.queuing.queues']],
  [priorityLevel('x', { shares: 1, queues: 1024, handSize: 6 }), []],
  [exempt({}), []],
  [exempt({ exempt: { nominalConcurrencyShares: 10, lendablePercent: 50 } }), []],
  [exempt({ limited: {} }), ['spec.limited', 'spec']],
  [schema({ matchingPrecedence: 1 }, 'exempt'), ['spec']],
])('case %#: the refused fields are as a server gives them', (value, fields) => {
  expect(refusedFields(value)).toEqual(fields);
});

test('any JSON anywhere gives either errors or an object that reads back as itself', () => {
  const path = fc
    .tuple(fc.constantFrom(2, 3, 3, 3), fc.array(fc.nat(11), { maxLength: 6 }))
    .map((steps) => steps.flat());
  fc.assert(
    fc.property(fc.constantFrom(...DEFAULTS), path, fc.jsonValue({ maxDepth: 1 }), (base, path, scion) => {
      const { object, errors } = read(graft(base, path, scion));
      expect(object === undefined).toBe(errors.length > 0);
      if (object) expect(read(object)).toMatchObject({ object, doubts: [] });
    }),
    { seed: 1, numRuns: 600 },
  );
});
