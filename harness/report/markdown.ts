/** report.md: for a pull request or a job summary, so all but the answer and the failures is folded. */
import type { Result, Verdict } from '../result/result.ts';
import { escapeMarkdown, escapeTerminal } from '../../text/escape.ts';
import {
  blocks,
  bullets,
  codeBlock,
  folded,
  labeledBullets,
  markdownTable,
  TONE_MARKS,
} from './markdown-blocks.ts';
import { plainStory } from './plain-text.ts';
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
import {
  adviceOf,
  answerOf,
  basisOf,
  castOf,
  commandFor,
  effectOf,
  factsOf,
  standingOf,
  subjectOf,
  violationsOf,
  violationTitle,
} from './wording.ts';

export function renderMarkdown(result: Result): string {
  const { tone, label, sentence, caveats } = answerOf(result);
  const sides = sidesOf(result);
  const verdicts = verdictTable(result);
  const others = sides
    .filter((side) => side.result !== result)
    .map((side) => `${side.isBaseline ? 'Baseline: ' : ''}${answerOf(side.result).sentence}`);
  return `${blocks(
    '<!-- stampede/v1 -->',
    `## ${TONE_MARKS[tone]}${label}: ${escapeMarkdown(sentence)}`,
    bullets([...caveats, ...others, ...(result.notes ?? [])]),
    markdownTable(verdicts),
    verdictLegend(verdicts),
    ...singleRunsOf(result).map((run) => singleRun(run.title, run.result)),
    ...sides.flatMap((side) =>
      violationsOf(side.result).map((verdict) => {
        const title = violationTitle(verdict, sides.length > 1 ? side.label : undefined);
        const body = violation(verdict, side.result.story === undefined);
        return side.isBaseline || standingOf(verdict).tone !== 'bad'
          ? folded(title, body)
          : blocks(`### ${escapeMarkdown(title)}`, body);
      }),
    ),
    '### What this rests on',
    ...sides.map((side) => {
      const basis = labeledBullets(basisOf(side.result).map(({ topic, items }) => [topic, items.join('; ')]));
      return side.result === result ? basis : folded(subjectOf(side.result), basis);
    }),
    `<sub>stampede ${escapeMarkdown(result.stampedeVersion)}</sub>`,
  )}\n`;
}

function singleRun(title: string, result: Result): string {
  const timelines = timelinesOf(result);
  return blocks(
    `### ${escapeMarkdown(title)}`,
    ...storiesOf(result).map(({ caption, story, isBaseline }) => {
      const told = codeBlock(plainStory(story).join('\n'));
      return isBaseline ? folded(caption, told) : blocks(escapeMarkdown(`${caption}:`), told);
    }),
    timelines.length > 0 && markdownTable(keyFigureTable(timelines)),
    ...timelines
      .filter(({ timeline }) => timeline.clients.length > 0)
      .map(({ label, timeline }) =>
        folded(`Clients: ${label}`, blocks(markdownTable(clientTable(timeline)), CLIENT_LEGEND)),
      ),
  );
}

function violation(verdict: Verdict, withStory: boolean): string {
  const { reason, counterexample, details } = verdict;
  const command = commandFor(verdict);
  const { worked, others } = adviceOf(verdict);
  return blocks(
    escapeMarkdown(reason),
    withStory &&
      counterexample &&
      blocks(
        escapeMarkdown(`${castOf(counterexample)}:`),
        codeBlock(plainStory(counterexample.story).join('\n')),
      ),
    details && details.lines.length > 0 && codeBlock(details.lines.map(escapeTerminal).join('\n')),
    labeledBullets(factsOf(verdict)),
    command && codeBlock(escapeTerminal(command), 'sh'),
    ...worked.map((remedy) =>
      blocks(
        `**What worked:** ${escapeMarkdown(remedy.title)}. ${escapeMarkdown(effectOf(remedy))}`,
        codeBlock(remedy.change, 'diff'),
      ),
    ),
    others.length > 0 && blocks('Also tried:', bullets(others)),
  );
}
