/** The variables that tune Go's collector, in the forms that its runtime takes (`readGOGC`, `parseByteCount`). */
import type { ServerSetup } from '../../../model/setup.ts';
import { amountOf } from '../../io/quantities.ts';

export const GOGC = /^(off|\d{1,6})$/;
export const GOMEMLIMIT = /^(off|\d{1,15}(B|[KMGT]iB)?)$/;

export function collectorOf(
  env: { GOGC?: string; GOMEMLIMIT?: string } = {},
): Pick<ServerSetup, 'gcPercent' | 'softMemoryBytes'> {
  const { GOGC: percent = '100', GOMEMLIMIT: limit = 'off' } = env;
  return {
    gcPercent: percent === 'off' ? null : Number(percent),
    softMemoryBytes: limit === 'off' ? null : amountOf(limit.replace(/B$/, '')),
  };
}
