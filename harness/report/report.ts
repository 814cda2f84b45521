/** The report on a result: one document, in each format that people read. */
import {
  except,
  facts,
  folded,
  group,
  only,
  paragraph,
  section,
  type Content,
  type Fact,
} from '../../text/document.ts';
import { toMarkdown } from '../../text/markdown.ts';
import { toTerminal } from '../../text/terminal.ts';
import { listed } from '../../text/words.ts';
import { changesAgainst } from '../result/findings.ts';
import type { Result } from '../result/result.ts';
import { basisOf, briefBasisOf } from './basis.ts';
import { renderPage } from './html/page.ts';
import { singleRuns } from './single-run.ts';
import { verdictTable } from './verdict-table.ts';
import { violationIds, violations } from './violation.ts';
import { answerOf, sidesOf, subjectOf, type Side } from './wording.ts';

const BASIS_LABEL_WIDTH = 15;

export function renderTerminal(result: Result, { color }: { color: boolean }): string {
  return toTerminal(reportOf(result), color);
}

export function renderMarkdown(result: Result): string {
  return `<!-- stampede/v1 -->\n\n${toMarkdown(reportOf(result), 3)}\n`;
}

export function renderHtml(result: Result): Promise<string> {
  return renderPage(`${answerOf(result).label}: ${subjectOf(result)}`, result.command, reportOf(result));
}

function reportOf(result: Result): Content {
  const answer = answerOf(result);
  const sides = sidesOf(result);
  const ids = violationIds(sides);
  const basis = section(
    'What this rests on',
    sides.map((side) =>
      side.result === result ? facts(basisOf(result)) : folded(side.label, facts(basisOf(side.result))),
    ),
  );
  const verdicts = section(
    { title: 'Verdicts', id: 'verdicts', titledOnPageOnly: true },
    verdictTable(result, ids),
  );
  const asides = [
    facts(sides.filter((side) => side.result !== result).map((side) => answerOfSide(side, result))),
    facts(comparisonOf(result)),
    facts((result.notes ?? []).map((note) => ['Note', note])),
    facts(result.brokenRun?.file === undefined ? [] : [['Saved for a bug report', result.brokenRun.file]]),
  ];
  return [
    { kind: 'answer', ...answer, content: asides },
    group(sides.length > 2 ? 'column' : 'overview', only('html', basis), verdicts),
    singleRuns(result),
    ids.size > 0 &&
      section({ title: 'Violations', id: 'violations', titledOnPageOnly: true }, violations(sides, ids)),
    only('markdown', basis),
    only(
      'terminal',
      (result.parts ?? [result]).map((part) =>
        section(
          `What ${result.parts ? subjectOf(part) : 'this'} rests on`,
          facts(briefBasisOf(part), BASIS_LABEL_WIDTH),
        ),
      ),
      // A long report has scrolled the answer away.
      ids.size > 0 && { kind: 'answer', ...answer, caveats: [] },
    ),
    except('terminal', paragraph(`Made by stampede ${result.stampedeVersion} from result.json.`, 'quiet')),
  ];
}

function comparisonOf(result: Result): Fact[] {
  if (!result.baseline) return [];
  const { worse, better } = changesAgainst(result, result.baseline);
  return [
    [{ text: 'Worse', tone: 'bad' }, listed(worse, Infinity)],
    [{ text: 'Better', tone: 'good' }, listed(better, Infinity)],
  ];
}

function answerOfSide({ label, result }: Side, whole: Result): Fact {
  const { tone, sentence } = answerOf(result);
  return [
    { text: whole.parts ? label : 'Baseline', tone },
    result.complete ? sentence : `${sentence} This is partial.`,
  ];
}
