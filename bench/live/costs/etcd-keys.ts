/** Reads and writes etcd's keys over gRPC, which fills it many times faster than an apiserver does. */
import { once } from 'node:events';
import http2 from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { codec } from '../../../harness/lab/servers/protobuf.ts';

export interface Entry {
  readonly key: Buffer;
  readonly value: Buffer;
}

const ENTRY = 'message Entry { bytes key = 1; bytes value = 2; }';
const RANGE = codec<{ key: Buffer; end: Buffer }>('bytes key = 1; bytes end = 2;');
const FOUND = codec<{ header: { revision: number }; found: Entry[] }>(
  'message Header { int64 revision = 3; } Header header = 1; message KV { bytes value = 5; } repeated KV found = 2;',
);
const PUTS = codec<{ puts: { put: Entry }[] }>(
  `${ENTRY} message Op { Entry put = 2; } repeated Op puts = 2;`,
);
const FRAME_HEADER = 5;

export class EtcdKeys {
  private readonly session: http2.ClientHttp2Session;

  constructor(url: string) {
    this.session = http2.connect(url, { maxSessionMemory: 256 });
  }

  async get(key: string): Promise<Buffer> {
    return FOUND.decode(await this.call('Range', RANGE.encode({ key: Buffer.from(key) }))).found[0].value;
  }

  async revision(): Promise<number> {
    return FOUND.decode(await this.call('Range', RANGE.encode({ key: Buffer.from('/') }))).header.revision;
  }

  /** In one transaction. */
  async put(entries: readonly Entry[]): Promise<void> {
    await this.call('Txn', PUTS.encode({ puts: entries.map((put) => ({ put })) }));
  }

  async deletePrefix(prefix: string): Promise<void> {
    await this.call(
      'DeleteRange',
      RANGE.encode({ key: Buffer.from(prefix), end: Buffer.from(`${prefix}~`) }),
    );
  }

  close(): void {
    this.session.destroy();
  }

  private async call(method: string, message: Buffer): Promise<Buffer> {
    const header = Buffer.alloc(FRAME_HEADER);
    header.writeUInt32BE(message.length, 1);
    const stream = this.session.request({
      ':method': 'POST',
      ':path': `/etcdserverpb.KV/${method}`,
      'content-type': 'application/grpc',
      te: 'trailers',
    });
    stream.end(Buffer.concat([header, message]));
    const [[headers], reply] = await Promise.all([once(stream, 'response'), buffer(stream)]);
    if (reply.length === 0) throw new Error(`etcd ${method}: ${headers['grpc-message']}`);
    return reply.subarray(FRAME_HEADER);
  }
}
