/** What someone who must sign a change reads first: the routine restart, the findings, and what to do. */
import { describeCommand } from '../../model/commands.ts';
import {
  code,
  except,
  facts,
  list,
  numeric,
  only,
  paragraph,
  section,
  table,
  type Content,
} from '../../text/document.ts';
import { printableLines } from '../../text/escape.ts';
import { count, duration, figure, listed, size } from '../../text/words.ts';
import { findingsOf, type Group } from '../result/findings.ts';
import { isOpenViolation } from '../result/judgment.ts';
import type { Outcomes } from '../result/outcomes.ts';
import type { Actions, Result } from '../result/result.ts';
import { dependenciesOf } from './ranges.ts';
import { memoryParts, processorUse, withError } from './usage.ts';
import { commandFor, labelsOf, OWNERS, sidesOf, subjectOf, type Answer } from './wording.ts';

const RESTART = 'restart-apiserver';

const FIGURES: [string, (outcomes: Outcomes) => string][] = [
  ['The API is away for', ({ apiAwaySeconds }) => duration(apiAwaySeconds)],
  [
    'All have caught up after',
    ({ caughtUpSeconds }) => (caughtUpSeconds === null ? 'never' : duration(caughtUpSeconds)),
  ],
  [
    'Apiserver memory, peak',
    (each) =>
      `${withError(size(each.peakMemoryBytes), 'memory', each.usage)} of ${size(each.memoryLimitBytes)}`,
  ],
  ['Apiserver processor time', ({ usage }) => (usage ? processorUse(usage) : 'unknown')],
];

export function goOrNoGo(result: Result, { tone }: Answer): string {
  const { shard, demands, leftOut } = result;
  if (tone === 'bad') return `No-go for ${changeIn(result)}.`;
  if (tone !== 'good' || shard) return `No decision yet for ${changeIn(result)}.`;
  const named = demands?.named ? `, on ${listed(demands.named)} alone` : '';
  // A restart is what is asked about most, so it is named first.
  const untried = leftOut?.toSorted((one, other) => Number(other === RESTART) - Number(one === RESTART));
  return `Go for ${changeIn(result)}${named}${untried ? `, but for the faults that its file leaves out: ${listed(untried)}` : ''}.`;
}

function changeIn(result: Result): string {
  const { upgradedFrom, kubernetesVersion, baseline } = result;
  if (upgradedFrom) return `the upgrade from ${upgradedFrom} to ${kubernetesVersion}`;
  if (!baseline) return 'this cluster as it is';
  if (subjectOf(result) === subjectOf(baseline)) return 'the change from the baseline';
  const [to, from] = labelsOf([result, baseline]);
  return `the change from ${from} to ${to}`;
}

export interface Room {
  /** How many findings get more than their name. */
  readonly told: number;
  /** Details give way, so that the first finding can be told. */
  readonly isTight: boolean;
}

export function decisionOf(
  result: Result,
  { told, isTight }: Room = { told: Infinity, isTight: false },
): Content {
  return [
    routineRestart(result, isTight),
    findings(result, told),
    dependenciesOf(result, isTight),
    actionsOf(result, isTight),
  ];
}

function routineRestart(result: Result, isTight: boolean): Content {
  const { outcomes, actions } = result;
  if (!outcomes) return undefined;
  const columns = [
    ...sidesOf(result).map(({ label, result: side }) => ({ label, outcomes: side.outcomes })),
    { label: 'with the actions', outcomes: actions?.outcomes },
  ].flatMap(({ label, outcomes: known }) => (known ? { label, known } : []));
  const exited = outcomes.clients.filter(({ exits }) => exits > 0);
  const refused = outcomes.clients
    .map(({ client, throttled, requests }) => ({ client, percent: Math.round((100 * throttled) / requests) }))
    .filter(({ percent }) => percent > 0)
    .sort((one, other) => other.percent - one.percent);
  return section(
    {
      title: `A restart of ${outcomes.isRolling ? 'each apiserver in turn' : 'all apiservers'}, at full size`,
      id: 'restart',
    },
    table(
      ['Measure', ...numeric(...columns.map(({ label }) => label))],
      FIGURES.map(([name, of]) => [name, ...columns.map(({ known }) => of(known))]),
      { name: 'A routine restart' },
    ),
    facts([
      ['Peak memory', isTight ? '' : memoryParts(outcomes.usage)],
      [
        'Exits',
        listed(exited.map(({ client, exits }) => (exits > 1 ? `${client} (${figure(exits)})` : client))) ||
          'none',
      ],
      [
        'Refused with 429',
        listed(refused.map(({ client, percent }) => `${client} (${percent}%)`)) || 'under 1% of any client',
      ],
    ]),
  );
}

/** The cluster's own, and then the gravest of a baseline's, which tells what the change is good for. */
function findings(result: Result, told: number): Content {
  const own = findingsOf(result);
  const beside = result.baseline ? findingsOf(result.baseline).slice(0, 1) : [];
  const [label] = sidesOf(result).flatMap((side) => (side.isBaseline ? side.label : []));
  const all = [
    ...own.map((finding) => ({ finding, name: finding.lead.property })),
    ...beside.map((finding) => ({ finding, name: `On ${label}, ${finding.lead.property}` })),
  ];
  const mended = mendedBy(result);
  const sentences = all.slice(0, told).map(({ finding, name }) => {
    const { property, upstream } = finding.lead;
    const needsWayOut = upstream && own.includes(finding) && !mended.includes(property);
    return `${name} ${sentenceOf(finding)}${needsWayOut ? ` ${upstream.wayOut}` : ''}`;
  });
  const rest = own.slice(told).map(nameOf);
  return (
    all.length > 0 &&
    section(
      { title: 'Findings, the gravest and likeliest first', id: 'findings' },
      list([...sentences, ...(rest.length > 0 ? [`${told > 0 ? 'And ' : ''}${listed(rest, 6)}.`] : [])]),
      only('terminal', facts([['Replay', { command: commandFor(all[0].finding.lead) ?? '' }]])),
    )
  );
}

/** One that decides the answer says so, and how likely it is. */
function nameOf({ lead }: Group): string {
  const { property, severity, likelihood } = lead;
  return severity === 'must' && isOpenViolation(lead)
    ? `${property} (${[severity, likelihood ?? []].flat().join(', ')})`
    : property;
}

function sentenceOf({ lead }: Group): string {
  const { severity, likelihood, owner, reason, fullSize, counterexample } = lead;
  const labels = [isOpenViolation(lead) ? severity : 'accepted', likelihood, owner && OWNERS[owner]];
  const faults = (fullSize ?? counterexample)?.scenario.commands.filter(({ type }) => type !== 'wait');
  const trigger = faults?.length
    ? `if you ${faults.map(describeCommand).join(', and ')}, `
    : faults
      ? 'with no fault at all, '
      : '';
  return `(${labels.filter(Boolean).join(', ')}): ${trigger}${reason}.`;
}

function mendedBy({ actions }: Result): string[] {
  return actions?.steps.flatMap(({ effects }) => effects.map(({ property }) => property)) ?? [];
}

function actionsOf(result: Result, isTight: boolean): Content {
  if (!result.actions) return undefined;
  const { steps, change, runs, broke, remaining } = result.actions;
  const shown = remaining
    ? `still showed ${listed(
        remaining.map(({ property, likelihood }) => `${property} (${likelihood})`),
        4,
      )}`
    : 'showed none of that';
  const left = result.verdicts
    .filter((verdict) => isOpenViolation(verdict) && verdict.severity === 'must')
    .map(({ property }) => property)
    .filter((property) => !mendedBy(result).includes(property));
  const lacks = left.length > 0 ? ` Nothing that was tried clears ${listed(left)}.` : '';
  const price = broke ? ` These "should" properties break with them: ${listed(broke)}.` : '';
  return section(
    { title: 'Actions, in order', id: 'actions' },
    list(steps.map((step) => lineOf(step, isTight ? 1 : Infinity))),
    paragraph(
      `${steps.length > 1 ? 'Those figures are with all of them, and' : 'With it,'} ${count(runs, 'run')} of the fixed set ${shown}. The report has the patch.${lacks}${price}`,
    ),
    except('terminal', code('diff', printableLines(change))),
  );
}

function lineOf({ title, effects }: Actions['steps'][number], most: number): string {
  const told = effects
    .slice(0, most)
    .map(({ property, before, after }) => `${property}: ${before} → ${after}`);
  return `${title}. ${[...told, ...(effects.length > most ? [`and ${effects.length - most} more`] : [])].join('; ')}`;
}
