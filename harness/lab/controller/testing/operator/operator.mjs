// A sound operator, unless its arguments switch a bug on. bugs.ts lists them.
// A Gadget has a finalizer and a status, and these ConfigMaps: its parts and a token, which it owns, and an
// entry, which only the finalizer removes. It also has a file, which stands for state outside the cluster.
import { rmSync, writeFileSync } from 'node:fs';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { backOff, has, inform, send } from './client.mjs';
import { lead, renew } from './lease.mjs';

const GADGETS = '/apis/example.com/v1/namespaces/default/gadgets';
const CHILDREN = '/api/v1/namespaces/default/configmaps';
const FINALIZER = 'example.com/entry';
const LABEL = 'example.com/gadget';
const RECORDS = process.env.RECORDS ?? process.env.STAMPEDE_STATE_DIR;
const generationsDone = new Map();
/** The UIDs of those whose deletion came as an event. */
const seenDeleted = new Set();

function setFinalizers(gadget, finalizers) {
  return send(
    'PUT',
    `${GADGETS}/${gadget.metadata.name}`,
    { ...gadget, metadata: { ...gadget.metadata, finalizers } },
    404,
  );
}

async function finalize(gadget) {
  const { name, uid, finalizers = [] } = gadget.metadata;
  if (!finalizers.includes(FINALIZER)) return;
  if (has('finalizes-only-on-event') && !seenDeleted.has(uid)) return;
  if (has('releases-before-cleanup')) await setFinalizers(gadget, []);
  await send('DELETE', `${CHILDREN}/${name}-entry`, undefined, 404);
  rmSync(`${RECORDS}/${name}`, { force: true });
  if (!has('releases-before-cleanup')) await setFinalizers(gadget, []);
}

async function ensure(wanted) {
  const { name, ownerReferences } = wanted.metadata;
  const known = children.get(name);
  if (known === undefined) await send('POST', CHILDREN, wanted, 409);
  else if (!isDeepStrictEqual([known.data, known.metadata.ownerReferences], [wanted.data, ownerReferences]))
    await send('PUT', `${CHILDREN}/${name}`, wanted);
}

async function makeChildren({ apiVersion, kind, metadata: { name, uid }, spec: { parts, color } }) {
  const labels = { [LABEL]: name };
  const owned = { labels, ownerReferences: [{ apiVersion, kind, name, uid }] };
  const wanted = Array.from({ length: parts }, (_, index) => `${name}-part-${index}`);
  await ensure({ metadata: { name: `${name}-entry`, labels }, data: { color } });
  writeFileSync(`${RECORDS}/${name}`, color);
  for (const part of wanted) await ensure({ metadata: { name: part, ...owned }, data: { color } });

  const own = [...children.values()]
    .map(({ metadata }) => metadata)
    .filter(({ ownerReferences }) => ownerReferences?.[0].uid === uid);
  const tokens = own
    .filter(({ generateName }) => generateName)
    .map((token) => token.name)
    .sort();
  if (tokens.length === 0) {
    await send('POST', CHILDREN, { metadata: { generateName: `${name}-token-`, ...owned } });
    if (has('trusts-its-cache')) await sleep(1500);
  }
  const kept = [...wanted, ...(has('trusts-its-cache') ? tokens : tokens.slice(0, 1))];
  for (const child of own)
    if (!kept.includes(child.name)) await send('DELETE', `${CHILDREN}/${child.name}`, undefined, 404);
}

async function writeStatus({ metadata: { name, generation, resourceVersion }, spec, status: old }) {
  const status = { observedGeneration: generation, parts: spec.parts };
  if (has('status-triggers-itself')) status.checkedAt = new Date().toISOString();
  if (!isDeepStrictEqual(status, old))
    await send('PATCH', `${GADGETS}/${name}/status`, { metadata: { resourceVersion }, status }, 404);
}

async function reconcile(gadget) {
  const { name, generation, deletionTimestamp, finalizers = [] } = gadget.metadata;
  if (deletionTimestamp) return finalize(gadget);
  if (!finalizers.includes(FINALIZER)) return setFinalizers(gadget, [FINALIZER]);
  if (has('remembers-by-name') && generationsDone.get(name) === generation) return;
  if (has('status-first') && gadget.status?.observedGeneration === generation) return;
  for (const step of has('status-first') ? [writeStatus, makeChildren] : [makeChildren, writeStatus])
    await step(gadget);
  generationsDone.set(name, generation);
}

/** By name: whether it has changed again since its worker began. */
const queued = new Map();

async function enqueue(name) {
  const hasWorker = queued.has(name);
  queued.set(name, true);
  if (hasWorker) return;
  while (!gadgets.hasSynced() || !children.hasSynced()) await sleep(100);
  for (let failures = 0; queued.get(name);) {
    queued.set(name, false);
    try {
      if (gadgets.has(name)) await reconcile(gadgets.get(name));
      failures = 0;
    } catch (error) {
      if (error.code === 'ECONNRESET' && has('exits-on-lost-reply')) throw error;
      if (error.code === 500 && has('drops-failed-writes')) continue;
      // This is sound: the newer version brings an event.
      if (error.code === 409 && has('awaits-newer-version')) continue;
      queued.set(name, true);
      await (error.code === 409 && has('hot-on-conflict') ? sleep(40) : backOff(0.1, failures++, error));
    }
  }
  queued.delete(name);
}

function onGadget({ metadata: { name, uid, deletionTimestamp } }, how) {
  if (deletionTimestamp && how !== 'LISTED') seenDeleted.add(uid);
  void enqueue(name);
}

async function onError({ code }) {
  if (code === 429 && has('crashes-on-429')) process.exit(1);
  if (!has('renews-late')) return;
  // As after a slow restart, it goes without a renewal for long enough that a leader may rightly exit.
  await sleep(8000);
  while (!(await renew().catch(() => false))) await sleep(500);
}

/** One of two loops that send the very same patch. */
async function label(after) {
  await sleep(after);
  for (;;) {
    try {
      return await send('PATCH', `${GADGETS}/sample`, { metadata: { labels: { seen: 'true' } } }, 404);
    } catch (error) {
      await sleep((error.retryAfter || 1) * 1000);
    }
  }
}

if (has('leads')) await lead();
const gadgets = inform(`${GADGETS}?`, onGadget, onError);
const children = inform(`${CHILDREN}?labelSelector=${LABEL}`, ({ metadata }) => {
  void enqueue(metadata.labels[LABEL]);
});
if (has('two-informers')) inform(`${GADGETS}?`, () => {});
if (has('two-writers')) await Promise.all([label(0), label(900)]);
