import { MIB } from '../../model/kernel/units.ts';

/** What any one file may hold. docs/cluster-file.md states these. */
export const FILE_LIMITS = {
  /** Of a file that is read whole, and of one line or one record of a file that is streamed. */
  bytes: 64 * MIB,
  nesting: 200,
  /** The values that all the aliases of a file stand for, which is what an alias bomb multiplies. */
  aliasedValues: 100_000,
} as const;
