// Leader election, with client-go's timings.
import { randomUUID } from 'node:crypto';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { has, send } from './client.mjs';

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/default/leases';
const SCALE = has('short-lease') ? 0.4 : 1;
const [DURATION, DEADLINE, PERIOD] = [15_000, has('short-lease') ? 7500 : 10_000, 2000].map(
  (length) => length * SCALE,
);
const identity = randomUUID();
let seen = { version: '', at: 0 };

/** Whether it holds the lease now. */
export async function renew() {
  const renewTime = new Date().toISOString().replace('Z', '000Z');
  const spec = { holderIdentity: identity, leaseDurationSeconds: DURATION / 1000, renewTime };
  const lease = await send('GET', `${LEASES}/gadgets`, undefined, 404);
  if (lease === null) return Boolean(await send('POST', LEASES, { metadata: { name: 'gadgets' }, spec }));
  const { resourceVersion: version } = lease.metadata;
  if (version !== seen.version) seen = { version, at: Date.now() };
  const isTaken = lease.spec.holderIdentity && lease.spec.holderIdentity !== identity;
  if (isTaken && (Date.now() - seen.at < DURATION || has('standby-never-leads'))) return false;
  return Boolean(await send('PUT', `${LEASES}/gadgets`, { ...lease, spec }));
}

/** Resolves once it leads. It exits when it can no longer be sure of that. */
export async function lead() {
  const tryRenewal = () => renew().catch(() => false);
  while (!(await tryRenewal())) await sleep(PERIOD);
  const keepLeading = async () => {
    for (let renewedAt = Date.now(); Date.now() - renewedAt < DEADLINE; await sleep(PERIOD)) {
      if (await tryRenewal()) renewedAt = Date.now();
    }
    process.exit(1);
  };
  if (!has('renews-late')) void keepLeading();
}
