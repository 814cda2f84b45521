/** Real packet loss, on the loopback interface of a network namespace that nothing else uses. */
import { execFileSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';
import { LOOPBACK } from '../../../harness/lab/servers/loopback.ts';

/** Like Ethernet: segments of its size, each a packet of its own, and the congestion control that Linux ships with. */
export function raiseLoopback(): void {
  if (Object.keys(networkInterfaces()).length > 0)
    throw new Error('this needs a new network namespace, which `npm run measure:loss` makes');
  execFileSync('ip', ['link', 'set', 'lo', 'up', 'mtu', '1500', 'gso_max_segs', '1']);
  execFileSync('ip', ['route', 'replace', 'local', LOOPBACK, 'dev', 'lo', 'congctl', 'cubic']);
}

/** Drops that share of the packets to and from those ports, while `work` runs. */
export async function withLoss(
  percent: number,
  ports: readonly (number | string)[],
  work: () => Promise<void>,
): Promise<void> {
  const rules = ['sport', 'dport'].map(
    (end) => `tcp ${end} { ${ports.join(', ')} } numgen random mod 100 < ${percent} drop;`,
  );
  execFileSync('nft', [
    `table inet loss { chain in { type filter hook input priority 0; ${rules.join(' ')} }; }`,
  ]);
  try {
    await work();
  } finally {
    execFileSync('nft', ['delete table inet loss']);
  }
}
