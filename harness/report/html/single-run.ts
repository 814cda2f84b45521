/** One run, such as a drill, with its four kinds of evidence and whatever it is compared with. */
import type { Result } from '../../result/result.ts';
import type { Chart, Timeline } from '../../result/story/types.ts';
import { count, duration } from '../../../text/words.ts';
import {
  asCell,
  CLIENT_LEGEND,
  clientTable,
  keyFigureTable,
  type LabeledTimeline,
  storiesOf,
  timelinesOf,
} from '../tables.ts';
import { ChartSet } from './charts.ts';
import { type Content, folded, htmlTable, type Markup, markup } from './markup.ts';
import { storyList, timeButton } from './story.ts';

export function singleRun(id: string, title: string, result: Result): Markup {
  const runs = timelinesOf(result);
  const stories = storiesOf(result).map(({ caption, story }) => storyList(caption, story));
  const set = new ChartSet(runs);
  const isBeside = runs.length === 1 && stories.length === 1;
  const grid = (charts: Chart[]): Content =>
    charts.length > 0 &&
    markup`<div class="${runs.length === 1 && !isBeside ? 'paired' : ''}">${charts.map((chart) => set.row(chart))}</div>`;
  const charts = (...sections: Chart['section'][]): Content =>
    grid(set.charts.filter((chart) => sections.includes(chart.section) && set.queueOf(chart) !== 'idle'));
  const each = (render: (run: LabeledTimeline) => Content): Markup =>
    markup`<div class="sides">${runs.map(
      (run) => markup`<div>${runs.length > 1 && markup`<p class="tag">${run.label}</p>`}${render(run)}</div>`,
    )}</div>`;
  const evidence = (heading: string, content: Content): Markup =>
    markup`<section class="evidence"><h3>${heading}</h3>${content || markup`<p class="quiet">Not observed.</p>`}</section>`;
  const lanes = charts('recovery');
  const idle = set.charts.filter((chart) => set.queueOf(chart) === 'idle');
  const capacity = [
    charts('seats', 'memory'),
    idle.length > 0 &&
      folded(`${count(idle.length, 'level')} where no request waited`, grid(idle), 'unprinted'),
  ];
  const timelines = runs.length > 0 && [
    set.controls(),
    evidence(
      "1. The apiservers' recovery",
      lanes && [
        lanes,
        markup`<div class="sides">${runs.map(({ timeline }) => markup`<div>${recoveryLog(timeline)}</div>`)}</div>`,
      ],
    ),
    evidence('2. Load on etcd, beside lists and watches', charts('etcd', 'requests')),
    evidence('3. 429s and retries', charts('retries')),
    evidence('4. The final state of each client', each(finalState)),
    capacity.some(Boolean) && evidence('Seats, queues and memory', capacity),
    set.data(),
  ];
  const body = isBeside
    ? markup`<div class="beside">${stories}<div>${timelines}</div></div>`
    : [
        timelines,
        stories.length > 0 && evidence('Step by step', markup`<div class="sides">${stories}</div>`),
      ];
  return markup`<section id="${id}" class="runs">
    <h2>${title}</h2>
    ${runs.length > 0 && keyFigures(runs)}
    ${body}
  </section>`;
}

function keyFigures(runs: readonly LabeledTimeline[]): Markup {
  const tiles = keyFigureTable(runs).rows.map((row) => {
    const [measure, ...values] = row.map((cell) => asCell(cell).text);
    return markup`<div><dt>${measure}</dt>${values.map(
      (value, run) =>
        markup`<dd>${runs.length > 1 && markup`<span>${runs[run].label}</span>`}<b>${value}</b></dd>`,
    )}</div>`;
  });
  return markup`<dl class="tiles">${tiles}</dl>`;
}

export function recoveryLog({ recovery }: Timeline): Content {
  const entries = recovery.map(
    ({ at, server, text }) => markup`<li>${timeButton(at)}<span>apiserver ${server}: ${text}</span></li>`,
  );
  return (
    entries.length > 0 &&
    folded(
      `Recovery log, ${count(entries.length, 'entry', 'entries')}`,
      markup`<ol class="log">${entries}</ol>`,
    )
  );
}

export function finalState({ label, timeline }: LabeledTimeline): Content {
  const { clients, healedAt, convergedAfter, convergeWithin } = timeline;
  const budget = convergeWithin === undefined ? '' : ` The budget is ${duration(convergeWithin)}.`;
  const isKnown = healedAt !== undefined && clients.some(({ converged }) => converged !== null);
  let outcome = isKnown ? `Some clients never caught up.${budget}` : '';
  if (convergedAfter !== undefined)
    outcome = `Every client had caught up ${duration(convergedAfter)} after the last fault.${budget}`;
  return markup`<p>${outcome}</p>${htmlTable(`Clients, ${label}`, clientTable(timeline))}<p class="quiet">${CLIENT_LEGEND}</p>`;
}
