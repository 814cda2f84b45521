/** The compliance report: one document, in each format that people read. */
import type { Verification } from '../harness/fidelity/conformance/verify.ts';
import { renderPage } from '../harness/report/html/page.ts';
import {
  code,
  except,
  facts,
  numeric,
  only,
  paragraph,
  section,
  table,
  type Cell,
  type Content,
  type Fact,
} from '../text/document.ts';
import { toMarkdown } from '../text/markdown.ts';
import { toTerminal } from '../text/terminal.ts';
import { count, duration, figure, listed } from '../text/words.ts';
import { CASCADE_SCENARIO, CASCADE_SEEDS, type CascadeRun } from './cascade.ts';
import type { Evidence, Status } from './claim.ts';
import type { Compliance, Conformance } from './compliance.ts';
import type { CheckResult, JudgedClaim, ReleaseVerdict } from './judge.ts';
import { SCENARIO_FOLDER } from './scenarios.ts';

/** The address of a stored scenario, from where the report is. */
export type LinkTo = (scenario: string) => string;

const TITLE = 'Compliance report';

const STATUSES: Record<Status, Cell> = {
  holds: { text: 'holds', tone: 'good' },
  conditional: { text: 'if', tone: 'warning' },
  fails: { text: 'fails', tone: 'bad' },
  undecided: { text: 'undecided', tone: 'neutral' },
};
const OUTCOMES: Record<Evidence['outcome'], Cell> = {
  supports: 'as claimed',
  contradicts: 'not as claimed',
  undecided: { text: 'undecided', tone: 'warning' },
  'not-run': { text: 'not run', tone: 'neutral' },
};
const CASCADE_OUTCOMES: Record<CascadeRun['outcome'], Cell> = {
  cascade: { text: 'both fail', tone: 'bad' },
  partial: { text: 'some fail', tone: 'warning' },
  none: { text: 'survive', tone: 'good' },
};

const USAGE = [
  '# Searches, judges, and writes this report to docs/evidence/ and every format to stampede-out/compliance/',
  'npm run compliance',
  '# Replays the stored scenarios without searching, and exits with 1 if a verdict has changed',
  'npm run compliance -- --verify',
  '# Tells the story of one scenario on one release',
  `npx kube-stampede replay ${SCENARIO_FOLDER}/${CASCADE_SCENARIO} --kubernetes-version 1.30`,
];

export function renderTerminal(report: Compliance): string {
  return toTerminal(documentOf(report, String));
}

export function renderMarkdown(report: Compliance, linkTo: LinkTo): string {
  return `<!-- stampede/v1: written by \`npm run compliance\` -->\n\n${toMarkdown(documentOf(report, linkTo), 2)}\n`;
}

export function renderHtml(report: Compliance, linkTo: LinkTo): Promise<string> {
  return renderPage(TITLE, 'compliance', documentOf(report, linkTo));
}

function documentOf(report: Compliance, linkTo: LinkTo): Content {
  const { claims, conformance } = report;
  const claimSections = claims.map((claim) =>
    section(
      { ...headingOf(claim), look: 'claim' },
      paragraph(claim.statement),
      verdictTable(claim, conformance),
      checkTable(claim, linkTo),
    ),
  );
  return [
    { kind: 'answer', label: TITLE, sentence: answerOf(report) },
    section({ title: 'Verdicts', id: 'verdicts', titledOnPageOnly: true }, overviewTable(report)),
    only('terminal', section('Conditions', facts(claims.flatMap(conditionsOf), 4))),
    section('What this rests on', facts(basisOf(report), 13), except('terminal', code('sh', USAGE))),
    section({ title: 'The cascade', id: 'cascade' }, cascadeOf(report, linkTo)),
    except(
      'terminal',
      section({ title: 'The claims', id: 'claims' }, claimSections),
      section({ title: 'Conformance', id: 'conformance' }, conformanceOf(report)),
    ),
    only('html', paragraph(`Made by stampede ${report.stampedeVersion} from result.json.`, 'quiet')),
  ];
}

/** The id is the one that GitHub gives the heading. */
function headingOf({ number, title }: JudgedClaim): { title: string; id: string } {
  const heading = `Claim ${number}: ${title}`;
  return {
    title: heading,
    id: heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  };
}

function answerOf({ claims }: Compliance): string {
  const latest = claims.flatMap(({ verdicts }) => verdicts.slice(-1));
  const having = (wanted: Status): number => latest.filter(({ status }) => status === wanted).length;
  const open = having('undecided') > 0 ? ` ${having('undecided')} could not be decided.` : '';
  return (
    `Of ${count(claims.length, 'common claim')} about the control plane, on Kubernetes ${latest[0].release}: ` +
    `${count(having('holds'), 'holds', 'hold')}, ${count(having('conditional'), 'holds', 'hold')} on a condition, and ${count(having('fails'), 'fails', 'fail')}.${open}`
  );
}

function basisOf({ claims, conformance: { matched, rows } }: Compliance): Fact[] {
  const known = (by: ReleaseVerdict['evidence']): string => {
    const releases = claims[0].verdicts.filter(({ evidence }) => evidence === by);
    return releases.length > 0 ? spanOf(releases) : 'none';
  };
  const estimated = claims.filter(({ verdicts }) => verdicts[0].checks.some((check) => check.estimated));
  return [
    [
      'Method',
      'Each verdict is computed from checks that ran on the model. One counterexample refutes a claim. "Holds" means that the runs shown found none, which is no proof. A linked scenario is the same file for every release: replay it with --kubernetes-version.',
    ],
    [
      'Releases',
      `Recorded from kube-apiserver: ${known('recorded')}. Recorded from the reference server, which is built from the release's libraries: ${known('reference')}. From upstream source alone: ${known('source')}.`,
    ],
    ['Conformance', `The model matches ${figure(matched)} of ${count(rows, 'recorded row')}.`],
    [
      'Estimates',
      `Machines, disks and the cost of work are estimates. They bear on every time and count here, and could turn a check of claims ${listed(
        estimated.map(({ number }) => `${number}`),
        Infinity,
      )}, or a row of the cascade.`,
    ],
  ];
}

function overviewTable({ claims }: Compliance): Content {
  const rows = claims.map((claim) => [
    { text: `${claim.number}. ${claim.title}`, link: `#${headingOf(claim).id}` },
    ...claim.verdicts.map(({ status }) => STATUSES[status]),
  ]);
  const legend = '"if" is a claim that holds on the conditions that the report names for it.';
  return table(['Claim', ...claims[0].verdicts.map(({ release }) => release)], rows, { legend });
}

function conditionsOf({ number, verdicts }: JudgedClaim): Fact[] {
  return alike(verdicts, describeVerdict)
    .filter(([{ status }]) => status === 'conditional')
    .map((group) => [`${number}.`, `on ${spanOf(group)} ${describeVerdict(group[0])}`]);
}

export function describeVerdict({ status, conditions }: ReleaseVerdict): string {
  return status === 'conditional' ? `holds if ${conditions.join('; and ')}` : status;
}

/** Neighboring releases of which the same can be said. */
function alike<Item>(items: readonly Item[], said: (item: Item) => string): Item[][] {
  const groups: Item[][] = [];
  items.forEach((item, index) => {
    if (index > 0 && said(item) === said(items[index - 1])) groups[groups.length - 1].push(item);
    else groups.push([item]);
  });
  return groups;
}

function spanOf(group: readonly { release: string }[]): string {
  return [...new Set([group[0].release, group[group.length - 1].release])].join('–');
}

function verdictTable({ number, verdicts, rowKinds }: JudgedClaim, conformance: Conformance): Content {
  const evidenceOf = (group: ReleaseVerdict[]): string => {
    if (group[0].evidence === 'source') return 'from source';
    const { rows, matched } = totalOf(
      conformance.releases
        .filter(({ release }) => group.some((verdict) => verdict.release === release))
        .flatMap(({ kinds }) => kinds.filter(({ kind }) => rowKinds.includes(kind))),
    );
    const recorded = group[0].evidence === 'reference' ? 'recorded from the reference server' : 'recorded';
    return rows === 0
      ? 'recorded only on other releases'
      : `${recorded}: ${figure(matched)} of ${count(rows, 'related row')} matched`;
  };
  const rows = alike(verdicts, (verdict) => verdict.evidence + describeVerdict(verdict)).map(
    (group): Cell[] => [
      spanOf(group),
      group[0].status === 'conditional' ? { text: 'holds if', tone: 'warning' } : STATUSES[group[0].status],
      group[0].conditions.join('; and '),
      evidenceOf(group),
    ],
  );
  return table(['Releases', 'Verdict', 'Conditions', 'Behavior is'], rows, {
    name: `Verdicts on claim ${number}`,
  });
}

function totalOf(kinds: Verification['kinds']): { rows: number; matched: number } {
  return kinds.reduce(
    (sum, { rows, matched }) => ({ rows: sum.rows + rows, matched: sum.matched + matched }),
    { rows: 0, matched: 0 },
  );
}

export function describeCheck({ title, condition, estimated }: CheckResult): string {
  return `${title}.${condition ? ` Tests the condition that ${condition}.` : ''}${estimated ? ' Rests on estimates.' : ''}`;
}

/** Releases with the same outcome share a row, which shows the figures of the last. */
function checkTable({ number, verdicts }: JudgedClaim, linkTo: LinkTo): Content {
  const rows = verdicts[0].checks.flatMap((_, index) => {
    const results = verdicts.map(({ release, checks }) => ({ release, ...checks[index] }));
    return alike(results, ({ outcome, scenario }) => `${outcome} ${scenario}`).map((group, place) => {
      const { release, outcome, measured, scenario, method } = group[group.length - 1];
      const varies = group.some((result) => result.measured !== measured);
      return [
        place === 0 ? describeCheck(group[0]) : 'The same check',
        spanOf(group),
        OUTCOMES[outcome],
        `${varies ? `On ${release}: ` : ''}${measured}${describeSearches(group)}`,
        scenario
          ? { text: outcome === 'contradicts' ? 'counterexample' : 'scenario', link: linkTo(scenario) }
          : outcome === 'not-run'
            ? ''
            : method,
      ];
    });
  });
  return table(['Check', 'Releases', 'Outcome', 'Measured', 'Run'], rows, {
    name: `Checks of claim ${number}`,
  });
}

function describeSearches(results: readonly CheckResult[]): string {
  const searches = results.flatMap(({ searched }) => searched ?? []);
  const total = (of: 'runs' | 'exercised'): number => searches.reduce((sum, search) => sum + search[of], 0);
  return searches.length === 0
    ? ''
    : `. It also held in ${count(total('runs'), 'run')} of a search over these releases, of which ${total('exercised')} exercised it at full size`;
}

const CASCADE_TEXT = [
  `On Kubernetes 1.30, ${CASCADE_SCENARIO} floods the apiservers with consistent lists of every pod. No rule of the model ties lists to leases. ` +
    "Each list that etcd serves takes a share of its cores, and the replies in flight push its database out of memory, so that reads queue on the disk ahead of the WAL's syncs.",
  `Each row makes the change that it names. A figure is the worst of ${CASCADE_SEEDS} seeds, and "both fail" means that with every seed nodes missed their grace period and leaders lost their lease. The JSON report has each change as a patch to the cluster. ` +
    'Where the tipping point lies follows from estimated capacities: take the direction from this table, not the threshold.',
];

function cascadeOf({ cascade }: Compliance, linkTo: LinkTo): Content {
  const titles = ['Change', 'Heartbeats and leases'];
  const figures = [
    'Copies of pods scanned',
    'Slowest etcd write',
    'Elections',
    'Failed lease requests',
    'Nodes past grace',
    'Leaders lost',
    'Servers killed',
  ];
  const rows = cascade.map((run, index) => [
    index === 0 ? { text: run.change, link: linkTo(CASCADE_SCENARIO) } : run.change,
    CASCADE_OUTCOMES[run.outcome],
    figure(run.podCopies),
    duration(run.slowestWriteSeconds),
    ...[run.elections, run.failedLeaseRequests, run.silentNodes, run.leadersLost, run.serversKilled].map(
      figure,
    ),
  ]);
  const outcomes = rows.map((row) => row.slice(0, titles.length));
  const introduction = CASCADE_TEXT.map((text) => paragraph(text));
  return [
    only('terminal', table(titles, outcomes)),
    except('terminal', introduction, table([...titles, ...numeric(...figures)], rows)),
  ];
}

function conformanceOf({ conformance }: Compliance): Content {
  const recorded = conformance.releases.filter(({ kinds }) => kinds.length > 0);
  const share = (kinds: Verification['kinds']): string => {
    const { rows, matched } = totalOf(kinds);
    return rows === 0 ? '' : `${figure(matched)} of ${figure(rows)}`;
  };
  const row = (name: string, counts: (kind: string) => boolean): string[] => [
    name,
    ...[...recorded, conformance].map(({ kinds }) => share(kinds.filter(({ kind }) => counts(kind)))),
  ];
  const rows = conformance.kinds.map(({ kind }) => row(kind, (other) => other === kind));
  return [
    paragraph(
      'Rows recorded from real servers and clients that the model matches, out of all rows. kube-stampede verify-model shows each one that differs.',
    ),
    table(
      ['Kind of row', ...numeric(...recorded.map(({ release }) => release), 'All')],
      [...rows, row('All', () => true)],
    ),
  ];
}
