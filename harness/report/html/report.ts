import type { Result, Verdict } from '../../result/result.ts';
import { count } from '../../../text/words.ts';
import { sidesOf, singleRunsOf, verdictLegend, verdictTable } from '../tables.ts';
import { answerOf, basisOf, subjectOf, violationsOf } from '../wording.ts';
import { type Content, definitions, folded, htmlTable, list, type Markup, markup } from './markup.ts';
import { renderPage } from './page.ts';
import { singleRun } from './single-run.ts';
import { type Placement, violation } from './violation.ts';

const MOST_UNFOLDED = 8;

export function renderHtml(result: Result): Promise<string> {
  const sides = sidesOf(result);
  const placements = new Map<Verdict, Placement>();
  for (const side of sides) {
    for (const verdict of violationsOf(side.result)) {
      const label = sides.length > 1 ? side.label : undefined;
      placements.set(verdict, {
        id: `violation-${placements.size + 1}`,
        label,
        withStory: !side.result.story,
      });
    }
  }
  const verdicts = verdictTable(result, (verdict) =>
    placements.has(verdict) ? `#${placements.get(verdict)?.id}` : undefined,
  );
  const runs = singleRunsOf(result).map((run, index) => singleRun(`run-${index + 1}`, run.title, run.result));
  const violations = [...placements].map(([verdict, placement]) => violation(verdict, placement));
  return renderPage({
    title: `${answerOf(result).label}: ${subjectOf(result)}`,
    kind: result.command,
    links: [
      { id: 'verdicts', text: 'Verdicts' },
      ...(runs.length > 0 ? [{ id: 'run-1', text: 'What happened' }] : []),
      ...(violations.length > 0 ? [{ id: 'violations', text: 'Violations' }] : []),
    ],
    body: markup`${answer(result)}
      <div class="overview ${sides.length > 2 ? 'wide' : ''}">
        <section id="basis"><h2>What this rests on</h2>
          ${sides.map((side) => (side.result === result ? basis(result) : folded(side.label, basis(side.result))))}
        </section>
        <section id="verdicts"><h2>Verdicts</h2>
          ${htmlTable('Verdicts', verdicts)}
          <p class="quiet">${verdictLegend(verdicts)}</p>
        </section>
      </div>
      ${runs}
      ${violations.length > 0 && markup`<section id="violations"><h2>Violations</h2>${violations}</section>`}
      <footer>Made by stampede ${result.stampedeVersion} from result.json.</footer>`,
  });
}

function answer(result: Result): Markup {
  const { tone, label, sentence, caveats } = answerOf(result);
  const others = sidesOf(result)
    .filter((side) => side.result !== result)
    .map((side) => {
      const other = answerOf(side.result);
      return markup`<p class="other"><span class="standing ${other.tone}">${side.isBaseline ? 'Baseline' : other.label}</span> ${other.sentence} ${result.parts && markup`<span class="tag">${side.label}</span>`}</p>`;
    });
  return markup`<section class="answer ${tone}">
    <p class="standing ${tone}">${label}</p>
    <h1>${sentence}</h1>
    ${list([...caveats, ...(result.notes ?? [])])}
    ${others}
  </section>`;
}

function basis(result: Result): Content {
  return definitions(
    basisOf(result).map(({ topic, items }) => {
      if (items.length === 1) return [topic, items[0]];
      const rest = items.slice(MOST_UNFOLDED);
      return [
        topic,
        [
          list(items.slice(0, MOST_UNFOLDED), 'plain'),
          rest.length > 0 && folded(count(rest.length, 'more', 'more'), list(rest, 'plain')),
        ],
      ];
    }),
  );
}
