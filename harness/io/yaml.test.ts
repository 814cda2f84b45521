import { describe, expect, test } from 'vitest';
import { objectsOf, parseDocuments } from './yaml.ts';

const values = (text: string) => parseDocuments(text, 'f').map(({ value }) => value);

describe('parseDocuments', () => {
  test('passes over empty documents', () => {
    expect(values('---\n# none\n---\na: 1\n---\n---\nb: 2\n...\n')).toEqual([{ a: 1 }, { b: 2 }]);
    expect(values('')).toEqual([]);
  });

  test('keeps versions and oversized numbers as they were written', () => {
    expect(values('{"kubernetesVersion": 1.30, "ratio": 1.30, "n": 9223372036854775807}')).toEqual([
      { kubernetesVersion: '1.30', ratio: 1.3, n: '9223372036854775807' },
    ]);
    expect(values('a: &v 1.30\nversion: *v')).toEqual([{ a: 1.3, version: '1.30' }]);
  });

  test('follows aliases and merge keys', () => {
    expect(values('a: &a {x: 1, y: 1}\nb: &b {x: 2, z: 2}\nc: {y: 3, <<: [*a, *b]}')).toMatchObject([
      { c: { x: 1, y: 3, z: 2 } },
    ]);
  });

  test('treats __proto__ as any other key', () => {
    const [value] = values('__proto__: {polluted: true}');
    expect(Object.keys(value as object)).toEqual(['__proto__']);
    expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
  });

  test('locates fields, items, and the nearest thing around what is absent', () => {
    const [, document] = parseDocuments('x: 1\n---\na:\n  - one\n  - { b: 1, c: 2 }\n', 'f');
    expect(document.locate(['a', 1, 'c'])).toEqual({ file: 'f', line: 5, column: 13 });
    expect(document.locate(['a', 0])).toEqual({ file: 'f', line: 4, column: 5 });
    expect(document.locate(['a', 7, 'z'])).toEqual({ file: 'f', line: 3, column: 1 });
  });

  const bomb = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
  test.each([
    ['a: 1\nb: 2\na: 3\nb: 4', 'f:3:1: the key "a" appears twice\nf:4:1: the key "b" appears twice'],
    ['a:\n\tb: 1', 'f:2:1: is indented with a tab'],
    ['a: [1, 2\nb: 3', /^f:\d+:\d+: is not valid YAML or JSON/],
    ['a:\n  b: 1\n\tc: 2', 'f:3:1: is indented with a tab'],
    ['```yaml\na: 1\n```', 'f:1:1: has a Markdown code fence'],
    ['a: 1\nb:\u00a02\nc: 3', 'f:2:1: has a no-break space'],
    ['// mine\n{\n"a": 1\n}', 'f:1:1: has a comment that YAML and JSON do not allow'],
    ['verbs: [*all]', 'f:1:9: a value that begins with * is an alias'],
    ['<<: 5', '"<<" merges maps only'],
    ['a: 1\nname: {{ .Values.name }}', 'f:2:7: is an unrendered Helm template'],
    ['{{- if .Values.enabled }}\na: 1\n{{- end }}', 'f:1:1: is an unrendered Helm template'],
    ['a: 1\nname: "{{ .Release.Name }}-agent"', 'f:2:8: is an unrendered Helm template'],
    ['a: 1\nname: {{ kube_version }}', 'f:2:7: is an unrendered template, such as Jinja'],
    ['a: 1\n{% if ha %}\nb: 2\n{% endif %}', 'f:2:1: is an unrendered template, such as Jinja'],
    ['a: {{ host.Name | default(1) }}', 'f:1:4: is an unrendered template, such as Jinja'],
    ['['.repeat(20_000), 'nested deeper than the limit of 200'],
    ['a: &a [*a]', 'nested deeper than the limit of 200'],
    [['a0: &a0 x', ...bomb].join('\n'), 'aliases stand for more than the limit of 100000 values'],
  ])('refuses bad input (%#)', (text, message) => expect(() => values(text)).toThrow(message));

  test('takes braces in comments and descriptions for text', () => {
    expect(values('# {{ .Values.x }}\ndescription: use {{ .Values.x }} here')).toHaveLength(1);
  });

  test('never quotes the source in a syntax error, since it may hold a key', () => {
    for (const text of [
      'key: "hunter2\nb: [',
      'a: [x] hunter2',
      '"a" hunter2',
      'a: |hunter2\n  x',
      'a: 1\n]hunter2',
      'a: *hunter2',
      'a: !hunter2!x b',
      'a: @hunter2',
    ]) {
      expect(() => values(text)).toThrow(/^f:(?![^]*hunter2)/);
    }
  });
});

test('objectsOf opens lists, and keeps the place of each item', () => {
  const text =
    'apiVersion: g/v1\nkind: ThingList\nitems:\n- metadata: {name: a}\n---\n- kind: List\n  items: [{kind: B}]';
  const objects = parseDocuments(text).flatMap(objectsOf);
  expect(objects.map(({ value }) => value)).toEqual([
    { apiVersion: 'g/v1', kind: 'Thing', metadata: { name: 'a' } },
    { kind: 'B' },
  ]);
  expect(objects.map((object) => object.locate().line)).toEqual([4, 7]);
});
