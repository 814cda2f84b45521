/** Whole default runs, for docs/evidence/controllers.md. It exits with 1 when one ends otherwise than it should. */
import { loadavg } from 'node:os';
import { toHold } from '../../../library/to-hold.ts';
import { assetsOf } from '../../servers/testing/servers.ts';
import { printSteps, titleOf } from '../steps.ts';
import { testController } from '../test-controller.ts';
import { violatedIn } from '../verdicts.ts';
import { BUGS, operatorWith, signsOf } from './bugs.ts';
import { controllerManager, scheduler } from './components.ts';

const assets = assetsOf('1.34');
const holds = ({ result }) => toHold(result).pass;

const SECTIONS = {
  sound: Array.from({ length: 10 }, (_, index) => ({
    name: `sound-${index + 1}`,
    test: { ...operatorWith('leads'), seed: index + 1 },
    isRight: holds,
  })),
  components: [
    {
      name: 'kube-scheduler',
      // It fails while it breaks `eventual-convergence`: see docs/evidence/upstream-faults.md.
      test: { command: scheduler(assets) },
      isRight: holds,
    },
    {
      name: 'kube-controller-manager',
      test: { command: controllerManager(assets, 'ttl-controller', 'node-lifecycle-controller') },
      isRight: holds,
    },
  ],
  bugs: BUGS.map(({ name, needs = [], breaks, signs }) => ({
    name,
    test: operatorWith(name, ...needs),
    isRight({ shrunk }) {
      const run = shrunk.get(breaks);
      return run?.steps.length <= 3 && signsOf(run, breaks).some((sign) => signs.includes(sign));
    },
  })),
};

const asked = process.argv.slice(2);
const chosen = Object.entries(SECTIONS).flatMap(([section, cases]) =>
  cases.filter(({ name }) => asked.length === 0 || asked.includes(section) || asked.includes(name)),
);
if (chosen.length === 0) throw new Error(`name ${Object.keys(SECTIONS).join(', ')}, or one of their cases`);

for (const { name, test, isRight } of chosen) {
  const tested = await testController(test, { assets });
  const { complete, verdicts, stats, notes } = tested.result;
  const violated = verdicts.filter(({ status }) => status === 'violated');
  const found = violated.map(({ property, reason }) => {
    const run = tested.shrunk.get(property);
    return run
      ? `${property} (${signsOf(run, property).join(', ')}): ${printSteps(run.steps)}`
      : `${property}: ${reason}`;
  });
  const failed = new Set(
    tested.allRuns.filter((run) => violatedIn(run).length > 0).map(({ steps }) => titleOf(steps)),
  );
  const more = [
    ...(failed.size > 0 ? [`failed under: ${[...failed].join('; ')}`] : []),
    ...(complete ? [] : notes),
  ];
  const facts = [
    isRight(tested) ? 'right' : 'WRONG',
    `${stats.wallSeconds} s`,
    `load ${loadavg()[0].toFixed(0)}`,
    ...(complete ? [] : ['partial']),
  ];
  console.log([`${name}: ${facts.join(', ')}`, ...found, ...more].join('\n  '));
  if (!isRight(tested)) process.exitCode = 1;
}
