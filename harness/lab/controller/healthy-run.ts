/** The first run, with no fault, to find out what the controller does and that it works at all. */
import { SECOND } from '../../../model/kernel/units.ts';
import { InputError } from '../../io/input-error.ts';
import type { ApiClient, KubeObject, List } from '../servers/client.ts';
import { describeExit } from '../servers/workspace.ts';
import { duration, listed } from '../../../text/words.ts';
import type { Bench, CheckFailure } from './bench.ts';
import type { Controller } from './controller.ts';
import { informersIn, notWatching, type Informer } from './informers.ts';
import { renewalsIn } from './leases.ts';
import { findTargets, type Targets } from './probes.ts';
import { programName } from './program-name.ts';
import { isRead, isWork, now, refusal, type Asked, type Exchange } from './proxy/exchange.ts';
import { onStage, type Stage } from './stage.ts';
import { PROBES } from './steps.ts';

export interface Survey {
  /** Of the program. */
  readonly name: string;
  readonly informers: readonly Informer[];
  readonly targets: Targets;
  /** All its writes, and those with which it answered new probes. */
  readonly written: readonly Asked[];
  readonly answers: readonly Asked[];
  readonly leads: boolean;
  /** What has to be there before the probes: the CRDs that it makes, and the namespaces that it watches. */
  readonly fixtures: readonly KubeObject[];
  readonly notes: readonly string[];
}

const NOTHING_KNOWN: Survey = {
  name: '',
  informers: [],
  targets: new Map(),
  written: [],
  answers: [],
  leads: false,
  fixtures: [],
  notes: [],
};
/** A controller has started all its informers once it has asked for nothing new for this long. */
const QUIET = 3 * SECOND;
const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';

export function runHealthy(bench: Bench, applied: readonly KubeObject[]): Promise<Survey> {
  return onStage(bench, NOTHING_KNOWN, async (stage) => {
    const { controller } = stage;
    const { exchanges } = controller;
    const { admin } = bench.lab;
    const work = (): Asked[] => exchanges.map(({ asked }) => asked).filter(isWork);
    await awaitWatches(controller);
    const { command = bench.test.command, folder = process.cwd() } =
      controller.process.launcher.connected() ?? {};
    const name = programName(command, folder);
    const informers = informersIn(exchanges);
    const fixtures = await fixturesOf(admin, informers, work());
    await bench.lab.apply(fixtures.filter(({ kind }) => kind === 'Namespace'));
    const made = work().filter(({ verb, subresource }) => verb !== 'delete' && subresource === '');
    const targets = await findTargets(admin, informers, applied, new Set(made.map((asked) => asked.name)));
    stage.learn({ ...NOTHING_KNOWN, informers, targets });

    const before = work().length;
    await stage.createProbes();
    await stage.rest();
    const answers = work().slice(before);
    await stage.change(PROBES.map((target) => ({ verb: 'delete', target })));
    await stage.rest();
    await awaitConvergence(stage);

    const subjects = informers.map(({ asked }) => asked.subject);
    const unprobed = subjects.filter(
      (subject) => !targets.get(PROBES[0])?.some((probe) => probe.subject === subject),
    );
    const refused = refusalsIn(exchanges);
    const notes = [
      `It watches ${listed(subjects, 30)}.`,
      ...(unprobed.length > 0 ? [`Nothing was changed or deleted among ${listed(unprobed)}.`] : []),
      ...(refused.length > 0 ? [`With no fault injected, it was refused ${listed(refused)}.`] : []),
    ];
    const listedToo = informersIn(exchanges)
      .filter(({ alsoListed }) => alsoListed)
      .map(({ asked }) => asked.subject);
    return {
      ...{
        name,
        targets,
        answers,
        fixtures,
        notes,
        written: work(),
        leads: renewalsIn(exchanges).length > 0,
      },
      informers: informers.map((informer) => ({
        ...informer,
        alsoListed: listedToo.includes(informer.asked.subject),
      })),
    };
  });
}

async function awaitWatches(controller: Controller): Promise<void> {
  const { bench, exchanges } = controller;
  const { startTimeout } = bench.test;
  const allowed = duration(startTimeout / SECOND);
  await controller.start();
  if (!(await controller.until(() => exchanges.length > 0, startTimeout))) {
    const advice =
      'It has to use the kubeconfig that KUBECONFIG names; if it is only slow, raise --start-timeout';
    throw unfit(controller, `did not connect in ${allowed}. ${advice}`);
  }
  if (!(await controller.until(() => hasSettled(exchanges), startTimeout + QUIET))) {
    throw unfit(
      controller,
      `connected, but held no steady watch within ${allowed}, so there is nothing to test`,
    );
  }
}

async function awaitConvergence({ bench, controller, survey }: Stage): Promise<void> {
  let failure = null as CheckFailure | null;
  const converged = await controller.until(async () => {
    const watching = controller.notWatching(survey.informers).length === 0;
    failure = watching ? await bench.runCheck() : null;
    return watching && failure === null;
  }, bench.test.startTimeout);
  if (converged) return;
  const problem = failure
    ? `fails its --converged check, which ${failure.how}${indented(failure.output)}\nThat is`
    : 'lost a watch';
  throw unfit(controller, `${problem} with no fault injected`);
}

async function fixturesOf(
  admin: ApiClient,
  informers: readonly Informer[],
  work: readonly Asked[],
): Promise<KubeObject[]> {
  const definitions = await admin.json<List>('/apis/apiextensions.k8s.io/v1/customresourcedefinitions');
  const own = definitions.items.filter(({ metadata }) =>
    work.some(({ resource, name }) => resource === CRDS && name === metadata.name),
  );
  const watched = informers
    .filter(({ asked }) => asked.resource !== 'namespaces')
    .map(({ asked }) => asked.namespace);
  const { items } = await admin.json<List>('/api/v1/namespaces');
  const missing = [...new Set(watched)].filter(
    (name) => name !== '' && !items.some(({ metadata }) => metadata.name === name),
  );
  return [
    ...missing.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })),
    ...own.map((definition) => ({
      ...definition,
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
    })),
  ];
}

function hasSettled(exchanges: readonly Exchange[]): boolean {
  const informers = informersIn(exchanges);
  const firstAsked = new Map<string, number>();
  for (const { asked, at, answer } of exchanges.filter(({ asked }) => isRead(asked))) {
    const kind = `${asked.verb} ${asked.subject}`;
    if (!firstAsked.has(kind)) firstAsked.set(kind, answer?.at ?? Math.max(at, now()));
  }
  const quiet = now() - Math.max(...firstAsked.values()) >= QUIET;
  return informers.length > 0 && quiet && notWatching(informers, exchanges, now()).length === 0;
}

function refusalsIn(exchanges: readonly Exchange[]): string[] {
  const refused = exchanges.filter((exchange) =>
    (isRead(exchange.asked) ? [400, 403, 404] : [403]).includes(refusal(exchange)),
  );
  const wording = refused.map((exchange) => {
    const { verb, resource, url } = exchange.asked;
    return `${verb ?? 'access to'} ${resource || url.split('?')[0]} (${refusal(exchange)})`;
  });
  return [...new Set(wording)];
}

function unfit({ bench, process: { child }, exchanges }: Controller, otherwise: string): InputError {
  const exit = child.exit;
  const what =
    exit === null ? otherwise : `${describeExit(exit)}${exit.error ? '' : ' before any fault was injected'}`;
  const refused = refusalsIn(exchanges);
  const output = child.lastOutput();
  return new InputError(
    [
      `${bench.test.command[0]} ${what}.`,
      ...(refused.length > 0
        ? [`It was refused ${listed(refused)}. Are its CRDs and RBAC given with --apply?`]
        : []),
      ...(exit?.error ? [] : [output === '' ? 'It printed nothing.' : `Its last output:${indented(output)}`]),
    ].join('\n'),
  );
}

function indented(output: string): string {
  return output === '' ? '' : `\n${output.replace(/^/gm, '  ')}`;
}
