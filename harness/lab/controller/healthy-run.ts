/** A run with no fault, to find out what the controller watches and that it works at all. */
import { SECOND } from '../../../model/kernel/units.ts';
import { InputError } from '../../io/input-error.ts';
import { describeExit } from '../servers/workspace.ts';
import { duration, listed } from '../../../text/words.ts';
import type { Bench } from './bench.ts';
import { Controller } from './controller.ts';
import { informersIn, notWatching, type Informer } from './informers.ts';
import { createProbes } from './probes.ts';
import { isRead, now, refusal, type Exchange } from './proxy/exchange.ts';

export interface HealthyRun {
  readonly informers: readonly Informer[];
  readonly notes: readonly string[];
}

/** A controller has started all its informers once it has asked for nothing new for this long. */
const QUIET = 3 * SECOND;

export async function runHealthy(bench: Bench): Promise<HealthyRun> {
  const { startTimeout } = bench.test;
  const controller = new Controller(bench);
  const { exchanges } = controller;
  const allowed = duration(startTimeout / SECOND);
  try {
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
    const informers = informersIn(exchanges);

    const probes = await createProbes(bench.lab.admin, informers, bench.applied, 0);
    await probes.change();
    await bench.pause(SECOND);
    await probes.deleteAll();
    await bench.pause(SECOND);
    if (!(await controller.converges(informers, startTimeout))) {
      const failure = controller.checkFailure;
      const problem = failure
        ? `fails its --converged check, which ${failure.how}${indented(failure.output)}\nThat is`
        : 'lost a watch';
      throw unfit(controller, `${problem} with no fault injected`);
    }

    const subjects = informers.map(({ asked }) => asked.subject);
    const unprobed = subjects.filter((subject) => !probes.reach.has(subject));
    const refused = refusalsIn(exchanges);
    const notes = [
      `It watches ${listed(subjects, 30)}.`,
      ...(unprobed.length > 0 ? [`Nothing was changed or deleted among ${listed(unprobed)}.`] : []),
      ...(refused.length > 0 ? [`With no fault injected, it was refused ${listed(refused)}.`] : []),
    ];
    return { informers, notes };
  } finally {
    await controller.stop();
  }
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

function unfit({ bench, child, exchanges }: Controller, otherwise: string): InputError {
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
