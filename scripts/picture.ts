/** Makes docs/drill.png: the page of a drill of the example on 1.37 against 1.30, cut down to fit a README. */
import { loadClusters } from '../harness/cli/cluster-argument.ts';
import { drill } from '../harness/search/drill/drill.ts';
import { DEFAULT_DURATION } from '../harness/search/drill/script.ts';
import { packageFile } from '../harness/io/package-root.ts';
import { renderHtml } from '../harness/report/report.ts';
import { launchChromium } from '../harness/report/testing/chromium.ts';
import { DEFAULT_SEED } from '../harness/search/defaults.ts';
import { SECOND } from '../model/kernel/units.ts';

const SHOWN_CHARTS = /^(apiservers|Objects scanned|Slowest list|Answers of 429|Informers' retries)/;
const HIDDEN =
  '.masthead, .overview, h2, .tiles, .controls, details, #violations, .quiet, .evidence:nth-of-type(n + 5)';

const { cluster, baseline } = await loadClusters(undefined, {
  example: true,
  kubernetesVersion: '1.37',
  against: '1.30',
});
const plan = { seed: DEFAULT_SEED, duration: DEFAULT_DURATION, extraFill: 10 * SECOND };
const result = { ...(await drill(cluster, plan)), baseline: baseline && (await drill(baseline, plan)) };

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, deviceScaleFactor: 1.5 });
  await page.setContent(await renderHtml(result));
  const otherCharts = page
    .locator('figure')
    .filter({ hasNot: page.locator('figcaption').getByText(SHOWN_CHARTS) });
  await page
    .locator(HIDDEN)
    .or(otherCharts)
    .evaluateAll((all) => all.forEach(({ style }) => (style.display = 'none')));
  await page.locator('body').evaluate(({ style }) => (style.paddingBlock = '24px'));
  await page.screenshot({ path: packageFile('docs', 'drill.png'), fullPage: true });
} finally {
  await browser.close();
}
