/** Recorded rows, run again on a real server of any release and held against the model of that release. */
import type { PlacedRow } from '../conformance/recordings.ts';
import { differences, type RowOutcome } from '../conformance/row.ts';
import { whyUnsupported } from '../conformance/verify.ts';
import { groupsBy } from '../../io/group-by.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import { findPrograms, minorOf } from '../../lab/servers/programs.ts';
import { rerunOf, type Rerun } from './rerun-kinds.ts';
import { CONFIRMATIONS, Session, type LiveOptions, type LiveVerification, type Stage } from './session.ts';

interface Job extends Rerun {
  readonly placed: PlacedRow;
}
type Report = (job: Job, outcome: RowOutcome) => void;

export async function rerunRows(rows: readonly PlacedRow[], options: LiveOptions): Promise<LiveVerification> {
  findPrograms(['etcd', 'kube-apiserver'], options.assets);
  const session = new Session(options);
  const outcomes = new Map<PlacedRow, RowOutcome>();
  const report: Report = ({ placed }, outcome) => {
    outcomes.set(placed, outcome);
    options.onProgress?.(outcomes.size / rows.length, `row ${outcomes.size} of ${rows.length}`);
  };
  const jobs = rows.flatMap((placed): Job[] => {
    try {
      return [{ ...rerunOf(placed), placed }];
    } catch (error) {
      outcomes.set(placed, whyUnsupported(error));
      return [];
    }
  });
  for (const inLab of groupsBy(jobs, (job) => JSON.stringify([job.server, job.spoilsLab && stageOf(job)]))) {
    const { server } = inLab[0];
    try {
      await session.withServer(server, async (lab) => {
        for (const onStage of groupsBy(inLab, stageOf)) await runStage(session, lab, onStage, report);
      });
    } catch (error) {
      // A release may refuse another's gates or flags. One that cannot start without any is no row's fault.
      if (Object.keys({ ...server.featureGates, ...server.flags }).length === 0) throw error;
      const reason = whyUnsupported(error);
      for (const job of inLab) if (!outcomes.has(job.placed)) report(job, reason);
    }
  }
  for (const row of rows) session.checked.push({ row, outcome: outcomes.get(row) ?? 'it was not run' });
  return session.result();
}

function stageOf({ row, stage }: Job): string {
  return JSON.stringify([row.kind, stage]);
}

async function runStage(session: Session, lab: Lab, jobs: readonly Job[], report: Report): Promise<void> {
  // The jobs are of one kind, so each one's input is what the stage takes.
  const stage = (await jobs[0].open(lab)) as Stage<unknown>;
  // The same input is often recorded on several releases, and is run once.
  const waiting = groupsBy(jobs, ({ row }) => JSON.stringify(row.input));
  const work = async (lane: Stage<unknown>['lanes'][number]): Promise<void> => {
    for (let alike; (alike = waiting.shift());) {
      const outcomes = await runAlike(session, lane, alike).catch((error) => whyUnsupported(error));
      alike.forEach((job, index) => report(job, typeof outcomes === 'string' ? outcomes : outcomes[index]));
    }
  };
  await Promise.all(stage.lanes.map(work));
  await stage.close?.();
}

async function runAlike(
  session: Session,
  run: (input: unknown) => Promise<unknown>,
  jobs: readonly Job[],
): Promise<RowOutcome[]> {
  const { kind, input } = jobs[0].row;
  for (let doubts = 0; ; doubts++) {
    const now = { kind, input, observed: await run(jobs[0].input) };
    const fromModel = session.check(now);
    const outcomes = jobs.map(({ row }) => {
      if (typeof fromModel === 'string' || minorOf(row.kubernetes) !== minorOf(session.kubernetes))
        return fromModel;
      return [...fromModel, ...differences(now.observed, row.observed, 'recorded')];
    });
    const differs = outcomes.some((outcome) => typeof outcome !== 'string' && outcome.length > 0);
    if (differs && doubts + 1 < CONFIRMATIONS) continue;
    session.record(now);
    if (differs) session.save(now);
    else session.unconfirmed += doubts;
    return outcomes;
  }
}
