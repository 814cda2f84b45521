import { PROPERTIES } from '../../../../properties/catalog.ts';
import { logOf, type Sent } from '../../../ingest/audit-log/testing/lines.ts';
import { written, type Files } from '../../../ingest/import/testing/files.ts';
import type { Result } from '../../../result/result.ts';
import { audit, type AuditOptions } from '../audit.ts';

export async function judged(logs: Sent[] | Files, options: Partial<AuditOptions> = {}) {
  const { paths } = written(Array.isArray(logs) ? { 'audit.log': logOf(logs) } : logs);
  return audit(paths, { properties: PROPERTIES, ...options });
}

export const verdictOf = ({ verdicts }: Result, name: string) =>
  verdicts.find(({ property }) => property === name)!;

/** Who violated what. */
export const offenders = ({ verdicts }: Result) =>
  Object.fromEntries(
    verdicts
      .filter(({ status }) => status === 'violated')
      .map(({ property, offenders }) => [property, offenders]),
  );
