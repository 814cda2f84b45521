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
import { count, listed } from '../../text/words.ts';
import { findingsOf } from '../result/findings.ts';
import type { Result } from '../result/result.ts';
import { basisOf, briefBasisOf } from './basis.ts';
import { calibrationInBrief, calibrationTable } from './calibration.ts';
import { changesInBrief, changesInFull } from './comparison.ts';
import { decisionOf, goOrNoGo, type Room } from './decision.ts';
import { renderPage } from './html/page.ts';
import { limitsOf, nearestLimit } from './limits.ts';
import { dependenciesOf, whatToFindOut } from './ranges.ts';
import { singleRuns } from './single-run.ts';
import { verdictTable } from './verdict-table.ts';
import { violationIds, violations } from './violation.ts';
import { answerOf, sidesOf, subjectOf, type Side } from './wording.ts';

const CHANGES_NAMED = 4;
const BASIS_LABEL_WIDTH = 15;
/** With the two that name the report, 40. */
const PAGE_LINES = 38;
/** So many findings matter more than the details around them. */
const TOLD_BEFORE_DETAILS = 2;

/** Unless it is `verbose`, a search gets one page, on which findings give way until it fits. */
export function renderTerminal(
  result: Result,
  { color, verbose }: { color: boolean; verbose?: boolean },
): string {
  if (result.limits && !verbose)
    return toTerminal([openingOf(result), limitsOf(result), footOf(result)], color);
  if (verbose || !isSearch(result)) return toTerminal(reportOf(result), color);
  const most = findingsOf(result).length + 1;
  const fewest = (isTight: boolean, least: number): Room[] =>
    Array.from({ length: most - least + 1 }, (_, fewer) => ({ told: most - fewer, isTight }));
  const rooms = [...fewest(false, Math.min(most - 1, TOLD_BEFORE_DETAILS) || 1), ...fewest(true, 1)];
  const pages = rooms.map((room) => toTerminal(pageOf(result, room), color));
  const fits = (page: string): boolean => page.trimEnd().split('\n').length <= PAGE_LINES;
  return pages.find(fits) ?? toTerminal(pageOf(result, { told: 0, isTight: true }), color);
}

export function renderMarkdown(result: Result): string {
  return `<!-- stampede/v1 -->\n\n${toMarkdown(reportOf(result), 3)}\n`;
}

export function renderHtml(result: Result): Promise<string> {
  return renderPage(`${answerOf(result).label}: ${subjectOf(result)}`, result.command, reportOf(result));
}

function isSearch({ command }: Result): boolean {
  return command === 'check';
}

function pageOf(result: Result, room: Room): Content {
  return [openingOf(result, room.isTight && result.complete), decisionOf(result, room), footOf(result)];
}

function footOf(result: Result): Content {
  const assumed = result.assumed.length > 0 ? ` It assumes ${count(result.assumed.length, 'default')}.` : '';
  const unmodeled = result.unmodeled ? ` Not modeled: ${listed(result.unmodeled)}.` : '';
  const evidence = basisOf(result)[0][1] as string;
  return paragraph(`${evidence}${assumed}${unmodeled} --verbose has every verdict and story.`);
}

function openingOf(result: Result, isBare = false): Content {
  const answer = answerOf(result);
  const asides = [
    facts(
      sidesOf(result)
        .filter((side) => side.result !== result)
        .map((side) => answerOfSide(side, result)),
    ),
    changesInBrief(result, result.comparison ? CHANGES_NAMED : Infinity),
    facts([['Measured', calibrationInBrief(result)]]),
    facts((result.notes ?? []).map((note) => ['Note', note])),
    facts(result.brokenRun?.file === undefined ? [] : [['Saved for a bug report', result.brokenRun.file]]),
  ];
  const caveats = [
    ...(isSearch(result) ? [goOrNoGo(result, answer)] : []),
    ...whatToFindOut(result),
    ...nearestLimit(result),
    ...(isBare ? [] : answer.caveats),
  ];
  return { kind: 'answer', ...answer, caveats, content: asides };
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
  return [
    openingOf(result),
    changesInFull(result),
    isSearch(result) ? decisionOf(result) : dependenciesOf(result),
    limitsOf(result),
    calibrationTable(result),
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

function answerOfSide({ label, result }: Side, whole: Result): Fact {
  const { tone, sentence } = answerOf({ ...result, demands: { ...result.demands, failOn: undefined } });
  return [
    { text: whole.parts ? label : 'Baseline', tone },
    result.complete ? sentence : `${sentence} This is partial.`,
  ];
}
