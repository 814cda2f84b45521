import http2 from 'node:http2';
import path from 'node:path';
import { etcdIsCapable } from '../../../model/versions.ts';
import {
  COMPACTION_REQUEST,
  PUT_REQUEST,
  RANGE_REQUEST,
  RANGE_RESPONSE,
  STATUS_RESPONSE,
} from './etcd-messages.ts';
import { frame, unframing } from './grpc-frames.ts';
import { freePort, LOOPBACK } from './loopback.ts';
import { Tap } from './tap.ts';
import { awaitStart, type Workspace } from './workspace.ts';

/** One etcd member. Its methods go to it directly, so the tap neither counts nor holds them. */
export interface Store {
  /** The real version, whatever the tap presents. */
  readonly version: string;
  /** The version that kube-apiserver is told, when that is another. */
  readonly presentedAs: string | undefined;
  readonly tap: Tap;
  revision(): Promise<number>;
  /** By default up to now. `publish` also announces the revision, as kube-apiserver's compactor does. */
  compact(options?: { revision?: number; publish?: boolean }): Promise<void>;
}

export interface StoreOptions {
  readonly name: string;
  readonly program: string;
  readonly args: readonly string[];
  readonly ownWalFolder: boolean;
  readonly capable: boolean | undefined;
}

const PRESENTED = { capable: '3.4.33', incapable: '3.4.23' };
const CALL_TIMEOUT_MS = 30_000;

export async function startStore(workspace: Workspace, options: StoreOptions): Promise<Store> {
  const url = `http://${LOOPBACK}:${await freePort()}`;
  const peerUrl = `http://${LOOPBACK}:${await freePort()}`;
  const data = path.join(workspace.folder, options.name);
  const child = workspace.spawn(options.name, options.program, [
    ...options.args,
    `--data-dir=${data}`,
    ...(options.ownWalFolder ? [`--wal-dir=${data}-wal`] : []),
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ]);
  const revision = async (): Promise<number> =>
    RANGE_RESPONSE.decode(await call(url, 'KV/Range', RANGE_REQUEST.encode({ key: '/' }))).header.revision;
  await awaitStart(child, () => revision().then(Boolean, () => false));

  const { version } = STATUS_RESPONSE.decode(await call(url, 'Maintenance/Status', Buffer.alloc(0)));
  const asItIs = options.capable === undefined || options.capable === etcdIsCapable(version);
  const presentedAs = asItIs ? undefined : PRESENTED[options.capable ? 'capable' : 'incapable'];
  return {
    version,
    presentedAs,
    tap: await Tap.start(url, presentedAs),
    revision,
    async compact({ revision: upTo, publish = false } = {}) {
      const target = upTo ?? (await revision());
      if (publish)
        await call(url, 'KV/Put', PUT_REQUEST.encode({ key: 'compact_rev_key', value: `${target}` }));
      const compaction = COMPACTION_REQUEST.encode({ revision: target, physical: true });
      await call(url, 'KV/Compact', compaction).catch((error: Error) => {
        if (!error.message.includes('has been compacted')) throw error;
      });
    },
  };
}

function call(url: string, method: string, request: Buffer): Promise<Buffer> {
  const session = http2.connect(url);
  return new Promise<Buffer>((resolve, reject) => {
    let failure = 'no answer';
    const noteFailure = (headers: http2.IncomingHttpHeaders): void => {
      failure = String(headers['grpc-message'] ?? failure);
    };
    session.on('error', reject);
    session
      .request(
        { ':method': 'POST', ':path': `/etcdserverpb.${method}`, 'content-type': 'application/grpc' },
        { signal: AbortSignal.timeout(CALL_TIMEOUT_MS) },
      )
      .on('response', noteFailure)
      .on('trailers', noteFailure)
      .on('data', unframing(resolve))
      .on('error', reject)
      .on('close', () => reject(new Error(`etcd ${method}: ${failure}`)))
      .end(frame(request));
  }).finally(() => session.destroy());
}
