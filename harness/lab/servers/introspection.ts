/** What a real server says of itself: its metrics, and the work that it estimates for a request. */
import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import type { Work } from '../../../model/apf/work.ts';
import { metricSampleOf, type MetricSample } from '../../ingest/import/prometheus.ts';
import { microsOf } from '../../io/quantities.ts';
import type { RequestOptions } from './client.ts';
import type { User } from './credentials.ts';
import type { Lab } from './lab.ts';
import { bytesFrom } from './log-file.ts';
import { waitUntil } from './waiting.ts';

/** From this verbosity on, each request is logged as it ends. */
const LOGS_REQUESTS = 3;
const LOGGED_WITHIN_MS = 10_000;
const ESTIMATE = /apf_iseats=(\d+) apf_fseats=(\d+) apf_additionalLatency="([^"]+)"/;

export async function metricsOf(lab: Lab, ...names: string[]): Promise<MetricSample[]> {
  const wanted = new Set(names);
  const { body } = await lab.admin.request('/metrics');
  return body.split('\n').flatMap((line) => metricSampleOf(line, wanted) ?? []);
}

/** Sends the request, which has to end by itself, and reads its level and its price from the server's log. */
export async function estimateOf(
  lab: Lab,
  user: User,
  url: string,
  options: Pick<RequestOptions, 'method' | 'body'> = {},
): Promise<Work & { level: string }> {
  const { child } = lab.apiServer;
  const setVerbosity = (body: number): Promise<unknown> =>
    lab.admin.request('/debug/flags/v', { method: 'PUT', body });
  const id = randomUUID();
  const from = statSync(child.logFile).size;
  const logged = (): string =>
    bytesFrom(child.logFile, from)
      .toString()
      .split('\n')
      .find((line) => line.includes(id) && ESTIMATE.test(line)) ?? '';
  await setVerbosity(LOGS_REQUESTS);
  await lab.admin.request(url, { ...options, headers: { ...lab.endpoint(user).headers, 'audit-id': id } });
  await waitUntil(() => logged() !== '', LOGGED_WITHIN_MS);
  await setVerbosity(0);
  const estimate = ESTIMATE.exec(logged());
  if (estimate === null) throw child.failure(`logged no estimate for ${url}`);
  return {
    level: /apf_pl="([^"]*)"/.exec(logged())?.[1] ?? '',
    initialSeats: Number(estimate[1]),
    finalSeats: Number(estimate[2]),
    additionalLatency: microsOf(estimate[3]),
  };
}
