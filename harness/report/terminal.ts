import type { Result, Verdict } from '../result/result.ts';
import type { Story } from '../result/story/types.ts';
import { count } from '../../text/words.ts';
import { escapeTerminal, printableLines } from '../../text/escape.ts';
import { wrap } from '../../text/wrap.ts';
import { ledSteps } from './plain-text.ts';
import {
  CLIENT_LEGEND,
  clientTable,
  keyFigureTable,
  sidesOf,
  singleRunsOf,
  storiesOf,
  timelinesOf,
  verdictLegend,
  verdictTable,
} from './tables.ts';
import { paintedTable, paintOf, type Paint } from '../../text/table.ts';
import {
  adviceOf,
  answerOf,
  basisOf,
  castOf,
  commandFor,
  effectOf,
  factsOf,
  isOpenViolation,
  NEVER_REACHED,
  standingOf,
  subjectOf,
  violationsOf,
  violationTitle,
} from './wording.ts';

const MOST_DETAIL_LINES = 20;

/** Lines that belong together. A blank line stands between paragraphs. */
type Paragraph = string[];

export function renderTerminal(result: Result, { color }: { color: boolean }): string {
  const paint = paintOf(color);
  const sides = sidesOf(result);
  const verdicts = verdictTable(result);
  const violations = sides.flatMap((side) =>
    violationParagraphs(side.result, side.isBaseline, sides.length > 1 ? side.label : undefined, paint),
  );
  const paragraphs = [
    answer(result, paint),
    sides
      .filter((side) => side.result !== result)
      .flatMap((side) => {
        const { sentence } = answerOf(side.result);
        return wrap(
          side.result.complete ? sentence : `${sentence} This is partial.`,
          result.parts ? `${escapeTerminal(side.label)}: ` : 'Baseline: ',
        );
      }),
    (result.notes ?? []).flatMap((note) => wrap(note, 'Note: ')),
    [...paintedTable(verdicts, paint), ...wrap(verdictLegend(verdicts), '  ').map(paint.neutral)],
    ...singleRunsOf(result).flatMap((run) => singleRun(run.title, run.result, paint)),
    ...violations,
    basis(result, paint),
    // A long report has scrolled the answer away.
    violations.length > 0 ? headline(result, paint) : [],
  ];
  return `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function headline(result: Result, paint: Paint): Paragraph {
  const { tone, label, sentence } = answerOf(result);
  const [first, ...rest] = wrap(sentence, `${label}: `);
  return [paint.heading(paint[tone](label.toUpperCase())) + first.slice(label.length), ...rest];
}

function answer(result: Result, paint: Paint): Paragraph {
  const { label, caveats } = answerOf(result);
  return [
    ...headline(result, paint),
    ...caveats.flatMap((caveat) => wrap(caveat, ' '.repeat(label.length + 2))),
  ];
}

function story(told: Story, paint: Paint): Paragraph {
  return ledSteps(told).flatMap(({ lead, step: { role, text } }) => {
    const lines = wrap(text, `  ${lead}`);
    return role === 'consequence' ? lines : lines.map(role === 'command' ? paint.heading : paint.bad);
  });
}

function singleRun(title: string, result: Result, paint: Paint): Paragraph[] {
  const timelines = timelinesOf(result);
  return [
    ...storiesOf(result)
      .filter((told) => !told.isBaseline || told.story.steps.some(({ role }) => role === 'violation'))
      .map((told) => [
        ...wrap(
          told.isBaseline
            ? `Baseline ${told.caption.replace(' (baseline)', '')}`
            : `${title} (${told.caption})`,
        ).map(paint.heading),
        ...story(told.story, paint),
      ]),
    timelines.length > 0 ? paintedTable(keyFigureTable(timelines), paint) : [],
    result.timeline?.clients.length && result.command !== 'replay'
      ? [...paintedTable(clientTable(result.timeline), paint), paint.neutral(`  ${CLIENT_LEGEND}`)]
      : [],
  ];
}

/**
 * Stories are long, so only those that matter are told: every failing `must`, or failing that the
 * first violation, and of a baseline just one. The others get their reason and their command.
 */
function violationParagraphs(
  result: Result,
  isBaseline: boolean,
  label: string | undefined,
  paint: Paint,
): Paragraph[] {
  const violations = violationsOf(result);
  const musts = violations.filter((verdict) => isOpenViolation(verdict) && verdict.severity === 'must');
  const hasStoryOfBaseline = result.baseline !== undefined && violationsOf(result.baseline).length > 0;
  let told = musts;
  if (isBaseline) told = violations.slice(0, 1);
  else if (musts.length === 0 && !hasStoryOfBaseline) told = violations;
  const inFull = violations
    .filter((verdict) => !isBaseline || told.includes(verdict))
    .flatMap((verdict) => violation(verdict, told.includes(verdict) && !result.story, label, paint));
  const rest = isBaseline ? violations.slice(1) : [];
  if (rest.length === 0) return inFull;
  const list = rest.flatMap(({ property, severity, reason }) =>
    wrap(`${property} (${severity}): ${reason}`, '  - '),
  );
  return [
    ...inFull,
    [...wrap(`${subjectOf(result)}, the baseline, also violates:`).map(paint.heading), ...list],
  ];
}

function violation(
  verdict: Verdict,
  withStory: boolean,
  label: string | undefined,
  paint: Paint,
): Paragraph[] {
  const { reason, counterexample, details } = verdict;
  const { tone } = standingOf(verdict);
  const command = commandFor(verdict);
  const opening = [
    ...wrap(violationTitle(verdict, label)).map((line) => paint.heading(paint[tone](line))),
    ...wrap(reason, '  '),
  ];
  const closing = [
    ...factsOf(verdict).flatMap(([name, text]) => wrap(text, `  ${name}: `)),
    // Never wrapped, so that it can be copied.
    ...(command ? [`  ${counterexample?.file ? 'Replay' : 'Try again'}: ${escapeTerminal(command)}`] : []),
  ];
  const lines = details?.lines ?? [];
  const evidence = [
    ...(withStory && counterexample
      ? [...wrap(`${castOf(counterexample)}:`, '  '), ...story(counterexample.story, paint)]
      : []),
    ...lines.slice(0, MOST_DETAIL_LINES).map((line) => `    ${escapeTerminal(line)}`),
    ...(lines.length > MOST_DETAIL_LINES
      ? [`    … and ${lines.length - MOST_DETAIL_LINES} more in the report`]
      : []),
  ];
  return [
    ...(evidence.length > 0 ? [opening, evidence, closing] : [[...opening, ...closing]]),
    ...advice(verdict, paint),
  ];
}

function advice(verdict: Verdict, paint: Paint): Paragraph[] {
  const { worked, others } = adviceOf(verdict);
  const diffLine = (line: string): string => {
    if (line.startsWith('+')) return paint.good(line);
    return line.startsWith('-') ? paint.bad(line) : line;
  };
  return [
    ...worked.map((remedy) => [
      ...wrap(remedy.title, '  What worked: ').map(paint.heading),
      ...wrap(effectOf(remedy), '    '),
      ...printableLines(remedy.change).map((line) => `    ${diffLine(line)}`),
    ]),
    others.length > 0 ? ['  Also tried:', ...others.flatMap((other) => wrap(other, '    - '))] : [],
  ];
}

function unreachedOf({ length }: readonly string[]): string {
  return `some situations of ${count(length, 'property', 'properties')}; report.html lists them`;
}

function basis(result: Result, paint: Paint): Paragraph {
  const row = (topic: string, text: string): string[] => wrap(text, `  ${topic.padEnd(15)}`);
  return (result.parts ?? [result]).flatMap((part) => [
    ...wrap(result.parts ? `What ${subjectOf(part)} rests on` : 'What this rests on').map(paint.heading),
    ...basisOf(part).flatMap(({ topic, items }) =>
      row(topic, topic === NEVER_REACHED ? unreachedOf(items) : items.join('; ')),
    ),
    ...(part.baseline && part.baseline.evidence !== part.evidence
      ? row('Baseline', basisOf(part.baseline)[0].items[0])
      : []),
  ]);
}
