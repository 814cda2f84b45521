/** The fields that the lab uses of the messages in etcd's `rpc.proto`. */
import { codec } from './protobuf.ts';

export const RANGE_REQUEST = codec<{
  key: string;
  rangeEnd: Buffer;
  limit: number;
  revision: number;
  keysOnly: boolean;
  countOnly: boolean;
}>(`string key = 1; bytes range_end = 2; int64 limit = 3; int64 revision = 4;
    bool keys_only = 8; bool count_only = 9;`);

export const RANGE_RESPONSE = codec<{ header: { revision: number }; kvs: Buffer[]; count: number }>(
  'message Header { int64 revision = 3; } Header header = 1; repeated bytes kvs = 2; int64 count = 4;',
);
export const TXN_REQUEST = codec<{ compare: { key: string }[] }>(
  'message Compare { string key = 3; } repeated Compare compare = 1;',
);
export const WATCH_REQUEST = codec<{ create: { key: string } | null }>(
  'message Create { string key = 1; } Create create = 1;',
);
export const WATCH_RESPONSE = codec<{ events: Buffer[] }>('repeated bytes events = 11;');
export const STATUS_RESPONSE = codec<{ version: string }>('string version = 2;');
export const PUT_REQUEST = codec<{ key: string; value: string }>('string key = 1; string value = 2;');
export const COMPACTION_REQUEST = codec<{ revision: number; physical: boolean }>(
  'int64 revision = 1; bool physical = 2;',
);
