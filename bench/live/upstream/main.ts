/** `npm run measure:upstream -- NAME [RELEASE]`: shows one fault of stock Kubernetes on a real server. */
import { Argument, Command } from 'commander';
import { EXIT } from '../../../harness/cli/exit-status.ts';
import { parseCluster } from '../../../harness/config/cluster/load.ts';
import { LIGHT_NODES } from '../../../harness/config/cluster/node-agents.ts';
import { resolveCluster } from '../../../harness/config/cluster/resolve.ts';
import { InputError } from '../../../harness/io/input-error.ts';
import { withAuditLog } from '../../../harness/lab/drill/audit-tail.ts';
import { layoutFor } from '../../../harness/lab/drill/herd.ts';
import { seed } from '../../../harness/lab/drill/seed.ts';
import { withLab } from '../../../harness/lab/servers/lab.ts';
import { serversOf, showMachine } from '../machine.ts';
import type { Fault } from './fault.ts';
import { heldSeats } from './held-seats.ts';
import { coldLists, consistentLists, laggingCache, staleList } from './lists.ts';
import { coldServices, hookKeepsOut, readyWhileCold } from './readiness.ts';
import { relistLoop } from './relist-loop.ts';
import { eventsLevel, leadersLevel, proxyFlow } from './shared-levels.ts';
import { unpricedLists } from './unpriced-lists.ts';

const FAULTS: Record<string, Fault> = {
  'cold-services': coldServices,
  'relist-loop': relistLoop,
  'cold-lists': coldLists,
  'consistent-lists': consistentLists,
  'lagging-cache': laggingCache,
  'held-seats': heldSeats,
  'ready-while-cold': readyWhileCold,
  'stale-list': staleList,
  'hook-keeps-out': hookKeepsOut,
  'unpriced-lists': unpricedLists,
  'leaders-level': leadersLevel,
  'proxy-flow': proxyFlow,
  'events-level': eventsLevel,
};

async function measure(fault: Fault, release = fault.release): Promise<void> {
  const { nodes, pods, apiServerFlags } = fault;
  const resources = { pods: { objects: pods, objectSize: '1Ki' }, nodes: { objectSize: '1Ki' } };
  const { setup } = resolveCluster(
    parseCluster({ kubernetesVersion: release, nodes, ...LIGHT_NODES, resources }),
  );
  const options = { assets: serversOf(release), apiServerFlags, etcdCapable: true };
  await withLab(withAuditLog(options, release), async (lab) => {
    console.log([`Kubernetes ${lab.kubernetesVersion}`, ...lab.notes].join('\n  '));
    showMachine();
    const layout = layoutFor(setup);
    await seed(lab, layout);
    await fault.show(lab, layout);
  });
}

const [name, release] = new Command('npm run measure:upstream --')
  .description('Show a fault of stock Kubernetes on a real server. Exits with 1 if it does not show.')
  .addArgument(new Argument('<name>', 'the fault').choices(Object.keys(FAULTS)))
  .argument('[release]', 'one that `npm run servers` has installed')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.passed : EXIT.trouble))
  .parse().args;

try {
  await measure(FAULTS[name], release);
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = EXIT.trouble;
}
