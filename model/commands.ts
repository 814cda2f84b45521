/**
 * What a scenario can do to a cluster. Only `wait` takes time: every other command starts something
 * that carries its own length, so faults overlap. These records are stored in users' scenario files.
 * An absent `client` means everyone; servers count from 0.
 */
export type Command =
  | { type: 'wait'; seconds: number }
  | { type: 'write-burst'; resource: string; writes: number; seconds: number }
  | { type: 'delete'; resource: string; objects: number }
  | {
      type: 'restart-apiserver';
      servers: number | 'all' | 'rolling';
      graceful: boolean;
      downSeconds: number;
      extraFillSeconds: number;
      /** Resources whose fills take no extra time. A live drill's prediction sets it; no file can. */
      promptFills?: readonly string[];
      /** Comes back as `Setup.upgrade`. */
      upgrade?: boolean;
    }
  | { type: 'reinitialize-cache'; resource: string; servers: number | 'all'; extraFillSeconds: number }
  | { type: 'drop-watches'; client?: string; reset: boolean }
  | { type: 'restart-clients'; client?: string }
  | { type: 'add-nodes'; percent: number }
  /** Without `client`, an outsider's unpaged pod lists. */
  | { type: 'list-flood'; client?: string; listsPerSecond: number; seconds: number }
  | { type: 'event-storm'; eventsPerSecond: number; seconds: number }
  | { type: 'compact'; store: string }
  | { type: 'defragment'; store: string }
  | { type: 'etcd-leader-change'; store: string }
  | { type: 'slow-disk'; store: string; fsyncMilliseconds: number; seconds: number }
  | { type: 'etcd-outage'; store: string; mode: 'dead' | 'no-quorum'; seconds: number }
  | { type: 'packet-loss'; percent: number; seconds: number }
  /** One apiserver from etcd, or one group of clients from the apiservers. */
  | { type: 'partition'; server: number; seconds: number }
  | { type: 'partition'; client: string; seconds: number }
  | { type: 'deny'; client: string; resource: string; seconds: number }
  | { type: 'missing-resource'; client: string; resource: string; seconds: number }
  | { type: 'failing-conversion'; resource: string; seconds: number }
  | { type: 'slow-backend'; backend: string; delaySeconds: number; seconds: number }
  | { type: 'backend-outage'; backend: string; seconds: number };

export type CommandType = Command['type'];
export type CommandOf<Type extends CommandType> = Extract<Command, { type: Type }>;
