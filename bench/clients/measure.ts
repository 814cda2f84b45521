/** Runs `test-controller` on real clients, side by side, and rewrites the tables of docs/evidence/clients.md. */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadCluster, parseCluster } from '../../harness/config/cluster/load.ts';
import { CLIENT_PROPERTIES, FAULTS } from '../../harness/lab/controller/faults.ts';
import type { ControllerTest } from '../../harness/lab/controller/invocation.ts';
import { testController, type Tested } from '../../harness/lab/controller/test-controller.ts';
import { describeRun, violatedIn, type JudgedRun } from '../../harness/lab/controller/verdicts.ts';
import { packageFile } from '../../harness/io/package-root.ts';
import type { Verdict } from '../../harness/result/result.ts';
import { search } from '../../harness/search/search.ts';
import { selectProperties } from '../../harness/search/select.ts';
import { MINUTE } from '../../model/kernel/units.ts';
import { underTheSameFaults } from './same-faults.ts';

const NODE_LIBRARY = '@kubernetes/client-node@1.4.0';
const PYTHON_LIBRARY = 'python-kubernetes=35.0.0';
const MODEL_RUNS = 500;
/** Servers that restart at the same moment are slow enough to cost a scheduler its lease. */
const STAGGER_MS = 15_000;
const PAGE = packageFile('docs/evidence/clients.md');
const assets = packageFile('.servers/1.34/bin');
const libraries = packageFile('.servers/clients');
const python = path.join(libraries, 'python/bin/python');

const run = (program: string, ...args: string[]): string =>
  execFileSync(program, args, { encoding: 'utf8' }).trim();

run('bash', packageFile('scripts/install-servers.sh'), '1.34');
run('npm', 'install', '--silent', '--ignore-scripts', '--prefix', libraries, NODE_LIBRARY);
if (!existsSync(python)) {
  const channel = ['--override-channels', '-c', 'conda-forge'];
  run('micromamba', 'create', '-qy', '--prefix', path.join(libraries, 'python'), ...channel, PYTHON_LIBRARY);
}
process.env.PATH = `${assets}${path.delimiter}${process.env.PATH}`;
process.env.CLIENT_LIBRARIES = libraries;
process.env.VIEW = path.join(libraries, 'view');

const release = run('kube-apiserver', '--version').replace(/.*v/, '');
const pythonVersion = run(python, '-c', 'import kubernetes; print(kubernetes.__version__)');
const nodeInformer = [process.execPath, packageFile('bench/clients/node-informer.mjs')];
const nodeName = NODE_LIBRARY.replace(/(.*)@/, '`$1` ');
const scheduler = { command: ['sh', '-c', 'exec kube-scheduler --secure-port=0 --kubeconfig="$KUBECONFIG"'] };
const example = {
  command: [process.execPath, packageFile('examples/controller/controller.mjs')],
  converged: packageFile('examples/controller/converged.sh'),
};

/** Each has a short name for the table of faults. */
const CLIENTS: [string, string, ControllerTest][] = [
  ['example', '`examples/controller`', example],
  ...[1, 2, 3].map((turn): [string, string, ControllerTest] => [
    `scheduler ${turn}`,
    `kube-scheduler ${release} (client-go), run ${turn}`,
    scheduler,
  ]),
  ['node, handler', `${nodeName}, restarted 5 s after an error`, { command: [...nodeInformer, 'restart'] }],
  ['node', `${nodeName}, no error handler`, { command: nodeInformer }],
  ['kubectl', `\`kubectl get --watch\` ${release}`, { command: ['kubectl', 'get', 'nodes', '--watch'] }],
  [
    'python',
    `Python client ${pythonVersion}, the usual loop`,
    { command: [python, packageFile('bench/clients/python-watch.py')] },
  ],
];
const MODELED = CLIENTS.findIndex(([name]) => name === 'node, handler');

function table(heading: readonly string[], rows: readonly (readonly string[])[]): string {
  return [heading, heading.map(() => '-'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function wordFor({ status }: Verdict): string {
  return { held: 'held', violated: '**violated**', 'not-exercised': 'not exercised' }[status];
}

function cellFor(run: JudgedRun, must: readonly string[]): string {
  if (run.outcome === 'exited') return `exit ${run.exit?.code}`;
  const broken = violatedIn(run).filter((property) => must.includes(property));
  if (broken.length > 0) return broken.map((property) => `\`${property}\``).join(', ');
  return run.outcome === 'converged' ? 'ok' : run.outcome === 'not-met' ? '-' : run.outcome;
}

/** A violation by one of the cluster's own clients says nothing of the measured one. */
async function inASearch({ profile }: Tested): Promise<Verdict[]> {
  const cluster = await loadCluster(packageFile('bench/clients/cluster.yaml'));
  const clients = cluster.clients?.map((client) => ({ ...client, profile }));
  const options = { runs: MODEL_RUNS, properties: selectProperties(CLIENT_PROPERTIES), shrinks: () => false };
  const { verdicts } = await search(parseCluster({ ...cluster, clients }), options);
  return verdicts.map((verdict) =>
    verdict.status === 'violated' && !verdict.offenders.includes('measured')
      ? { ...verdict, status: 'held' }
      : verdict,
  );
}

const tested = await Promise.all(
  CLIENTS.map(async ([name, , test], index) => {
    await sleep(index * STAGGER_MS);
    return testController(
      { ...test, startTimeout: 2 * MINUTE },
      { assets, onRun: (run) => console.error(`${name.padEnd(14)}${describeRun(run)}`) },
    );
  }),
);
const { verdicts } = tested[MODELED].result;
const modeled = [underTheSameFaults(tested[MODELED]), await inASearch(tested[MODELED])];
const must = verdicts.filter(({ severity }) => severity === 'must').map(({ property }) => property);
const minutes = ({ result }: Tested): string => (result.stats.wallSeconds / 60).toFixed(1);

const sections = {
  verdicts: `${table(
    ['Client', ...verdicts.map(({ property }) => `\`${property}\``), 'Minutes'],
    tested.map((one, index) => [CLIENTS[index][1], ...one.result.verdicts.map(wordFor), minutes(one)]),
  )}\n\nAgainst kube-apiserver ${release}, all side by side on ${cpus().length} cores (${cpus()[0].model}), whose load average at the end was ${loadavg()[1].toFixed(0)}.`,
  faults: table(
    ['Fault', ...CLIENTS.map(([name]) => name)],
    FAULTS.map(({ name }, index) => [`\`${name}\``, ...tested.map(({ runs }) => cellFor(runs[index], must))]),
  ),
  model: table(
    [
      'Property',
      'The real client',
      'Its profile, under the same faults',
      `Its profile, in a search of ${MODEL_RUNS} runs`,
    ],
    verdicts.map((verdict, index) => [
      `\`${verdict.property}\``,
      wordFor(verdict),
      ...modeled.map((column) => wordFor(column[index])),
    ]),
  ),
};
const page = Object.entries(sections).reduce(
  (text, [name, body]) =>
    text.replace(
      new RegExp(`<!-- ${name} -->[^]*<!-- end ${name} -->`),
      () => `<!-- ${name} -->\n\n${body}\n\n<!-- end ${name} -->`,
    ),
  readFileSync(PAGE, 'utf8'),
);
writeFileSync(PAGE, page);
