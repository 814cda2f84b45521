/** JUnit's XML, as Jenkins, GitLab and the usual GitHub actions read it. */
import { escapeXml } from '../../text/escape.ts';

export interface TestCase {
  name: string;
  outcome: 'passed' | 'failure' | 'error' | 'skipped';
  message?: string;
  lines?: readonly string[];
}

export interface TestSuite {
  name: string;
  seconds: number;
  properties?: Record<string, string | number>;
  cases: readonly TestCase[];
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeXml(String(value))}"`)
    .join('');
}

function totals(suites: readonly TestSuite[]): Record<string, string | number> {
  const cases = suites.flatMap((suite) => suite.cases);
  const counted = (outcome: TestCase['outcome']): number =>
    cases.filter((test) => test.outcome === outcome).length;
  return {
    tests: cases.length,
    failures: counted('failure'),
    errors: counted('error'),
    skipped: counted('skipped'),
    time: suites.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3),
  };
}

function testCase(classname: string, { name, outcome, message = '', lines = [] }: TestCase): string[] {
  const opening = `    <testcase${attributes({ classname, name, time: 0 })}`;
  if (outcome === 'passed') return [`${opening}/>`];
  const text = lines.map(escapeXml).join('\n');
  return [
    `${opening}>`,
    `      <${outcome}${attributes({ message })}>${text}</${outcome}>`,
    '    </testcase>',
  ];
}

export function junitXml(suites: readonly TestSuite[]): string {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<!-- stampede/v1 -->',
    `<testsuites${attributes({ name: 'stampede', ...totals(suites) })}>`,
    ...suites.flatMap((suite) => [
      `  <testsuite${attributes({ name: suite.name, ...totals([suite]) })}>`,
      '    <properties>',
      ...Object.entries(suite.properties ?? {}).map(
        ([name, value]) => `      <property${attributes({ name, value })}/>`,
      ),
      '    </properties>',
      ...suite.cases.flatMap((test) => testCase(suite.name, test)),
      '  </testsuite>',
    ]),
    '</testsuites>\n',
  ].join('\n');
}
