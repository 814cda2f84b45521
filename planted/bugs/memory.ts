import type { Bug } from '../bug.ts';

const KILLS = { property: 'servers-stay-up', tryFirst: 'list-flood' } as const;

export const MEMORY_BUGS: readonly Bug[] = [
  {
    name: 'lists-are-encoded-whole',
    mechanism: 'streaming encoding',
    ...KILLS,
    cluster: 'little memory',
    file: 'apiserver/sending.ts',
    replace: 'streams ? streamingList : wholeList',
    with: 'wholeList',
  },
  {
    name: 'soft-limit-is-ignored',
    mechanism: 'GOMEMLIMIT',
    ...KILLS,
    cluster: 'little memory',
    file: 'apiserver/heap.ts',
    replace: 'Math.min(usual, limited)',
    with: 'usual',
  },
];
