import { definitions, htmlTable, markup, preformatted } from '../../harness/report/html/markup.ts';
import { renderPage } from '../../harness/report/html/page.ts';
import type { Compliance } from '../compliance.ts';
import * as content from './content.ts';

export function renderHtml(report: Compliance, linkTo: content.LinkTo): Promise<string> {
  const claims = report.claims.map(
    (
      claim,
    ) => markup`<section class="claim" id="${content.anchorOf(claim)}"><h3>${claim.number}. ${claim.title}</h3>
      <p>${claim.statement}</p>
      ${htmlTable(`Verdicts on claim ${claim.number}`, content.verdictTable(claim, report.conformance))}
      ${htmlTable(`Checks of claim ${claim.number}`, content.checkTable(claim, linkTo))}
    </section>`,
  );
  return renderPage({
    title: content.TITLE,
    kind: 'compliance',
    links: [
      { id: 'verdicts', text: 'Verdicts' },
      { id: 'cascade', text: content.CASCADE_TITLE },
      { id: 'claims', text: 'The claims' },
      { id: 'conformance', text: 'Conformance' },
    ],
    body: markup`<h1>${content.answerOf(report)}</h1>
      <section id="basis"><h2>What this rests on</h2>${definitions(content.basisOf(report))}</section>
      <section id="verdicts"><h2>Verdicts</h2>
        ${htmlTable('Verdicts', content.overviewTable(report))}
        <p class="quiet">${content.LEGEND}</p>
      </section>
      <section id="cascade"><h2>${content.CASCADE_TITLE}</h2>
        ${content.CASCADE_TEXT.map((text) => markup`<p>${text}</p>`)}
        ${htmlTable(content.CASCADE_TITLE, content.cascadeTable(report, linkTo))}
      </section>
      <section id="claims"><h2>The claims</h2>${claims}</section>
      <section id="conformance"><h2>Conformance</h2>
        <p>${content.CONFORMANCE_TEXT}</p>
        ${htmlTable('Conformance', content.conformanceTable(report))}
      </section>
      <section><h2>Run it yourself</h2>
        ${preformatted(content.USAGE.flatMap(([command, effect]) => [`# ${effect}`, command]))}
      </section>
      <footer>Made by stampede ${report.stampedeVersion} from result.json.</footer>`,
  });
}
