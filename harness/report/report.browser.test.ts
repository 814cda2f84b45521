import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../cli/testing/run-cli.ts';
import { loadCluster } from '../config/cluster/load.ts';
import { withRelease } from '../config/cluster/vary.ts';
import { drill } from '../search/drill/drill.ts';
import { DEFAULT_DURATION } from '../search/drill/script.ts';
import { packageFile } from '../io/package-root.ts';
import type { Result } from '../result/result.ts';
import { escapeTerminal } from '../../text/escape.ts';
import { renderHtml } from './report.ts';
import { renderJunit } from './junit.ts';
import { launchChromium } from './testing/chromium.ts';
import { held, HOSTILE, resultNamed, resultOf, storyOf, timelineOf, violated } from './testing/results.ts';

let browser: Browser;
let drilled: Result;

const compared = resultOf([held('a')], {
  story: storyOf(),
  timeline: timelineOf('kubelet', 90),
  baseline: resultOf([violated('a')], {
    kubernetesVersion: '1.30',
    story: storyOf(),
    timeline: timelineOf('kubelet', 900),
  }),
});

beforeAll(async () => {
  browser = await launchChromium();
  const cluster = await loadCluster(packageFile('examples', 'production.yaml'));
  const plan = { seed: 1, duration: DEFAULT_DURATION };
  drilled = { ...(await drill(cluster, plan)), baseline: await drill(withRelease(cluster, '1.30'), plan) };
});
afterAll(() => browser?.close());

/** Opens a report as its reader would. Any error, dialog or request of the page's fails the test. */
async function open(result: Result, options: BrowserContextOptions = {}): Promise<Page> {
  const file = scratchFolder()('report.html');
  writeFileSync(file, await renderHtml(result));
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true, ...options });
  const trouble: string[] = [];
  page.on('console', (message) => trouble.push(message.text()));
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('dialog', (dialog) => trouble.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => request.url() === url || trouble.push(`request: ${request.url()}`));
  onTestFinished(async () => {
    await page.close();
    expect(trouble).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** How many pixels of a chart have a color of the theme, and how far down the highest of them is. */
function inkOf(plot: Locator, name: string) {
  return plot.locator('canvas').evaluate((canvas: HTMLCanvasElement, variable) => {
    const hex = getComputedStyle(document.documentElement).getPropertyValue(variable);
    const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
    // Reading the page's own canvas again and again would make Chromium warn.
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d')!;
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    const rows = [];
    for (let at = 0; at < data.length; at += 4) {
      const matches =
        data[at + 3] > 150 && wanted.every((value, channel) => Math.abs(data[at + channel] - value) < 12);
      if (matches) rows.push(Math.floor(at / 4 / canvas.width));
    }
    return { pixels: rows.length, height: rows.at(-1)! - rows[0] };
  }, `--${name}`);
}

const scans = (page: Page) => page.getByRole('img', { name: /Objects scanned/ });
const readings = (page: Page) =>
  page.locator('figure', { hasText: 'Objects scanned' }).locator('.reading').allTextContents();

test('a drill of the example against 1.30 draws all four kinds of evidence for both', async () => {
  const page = await open(drilled);
  const evidence = page.locator('.evidence');
  for (const side of [0, 1]) {
    const plot = (name: RegExp) => page.getByRole('img', { name }).nth(side);
    expect((await inkOf(plot(/Chart: apiservers/), 'state-3')).pixels).toBeGreaterThan(100);
    for (const name of [
      /etcd requests/,
      /Objects scanned/,
      /etcd latency/,
      /Lists and watches/,
      /retries, by client/,
    ]) {
      const [first, second] = [await inkOf(plot(name), 'series-0'), await inkOf(plot(name), 'series-1')];
      expect(first.pixels + second.pixels, String(name)).toBeGreaterThan(100);
    }
    expect(await evidence.nth(3).locator('table').nth(side).innerText()).toMatch(/log-agent.*300 of 300/);
  }
  expect(await evidence.first().textContent()).toMatch(
    /apiserver 0: down[^]*apiserver 0: up[^]*pods cache warm/,
  );
});

test('runs that stand side by side share a scale, with the budget and the fault drawn in', async () => {
  const page = await open(compared);
  const [low, high] = [
    await inkOf(scans(page).first(), 'series-0'),
    await inkOf(scans(page).last(), 'series-0'),
  ];
  expect(high.height / low.height).toBeGreaterThan(7);
  expect((await inkOf(scans(page).first(), 'bad')).pixels).toBeGreaterThan(100);
});

test('the pointer, the keyboard and the story all move one cursor', async () => {
  const page = await open(compared);
  expect(await readings(page)).toEqual(['peak 90/s', 'peak 900/s']);
  await scans(page).first().focus();
  for (let second = 0; second < 7; second++) await page.keyboard.press('ArrowRight');
  expect(await readings(page)).toEqual(['90/s', '900/s']);
  expect(await page.locator('#announcer').textContent()).toBe('7.0 s: kubelet 90/s');
  expect(await page.locator('.current').first().innerText()).toContain('lists pods again');

  await page.getByRole('button', { name: '12.0 s' }).first().focus();
  expect(await page.locator('.time').innerText()).toBe('at 12.0 s');

  await page.getByRole('button', { name: 'Whole run' }).click();
  await scans(page).last().locator('.u-over').hover();
  expect(await page.locator('.time').innerText()).toMatch(/at (99|100)\.\d s/);
  const lefts = await page
    .locator('.cursor')
    .evaluateAll((cursors) => cursors.map((cursor) => cursor.style.left));
  expect([lefts.length, new Set(lefts).size]).toEqual([6, 1]);
});

test('dragging over one chart zooms them all', async () => {
  const page = await open(compared);
  const before = await inkOf(scans(page).last(), 'series-0');
  const area = scans(page).first().locator('.u-over');
  await area.dragTo(area, { sourcePosition: { x: 250, y: 20 }, targetPosition: { x: 400, y: 20 }, steps: 4 });
  await expect
    .poll(async () => (await inkOf(scans(page).last(), 'series-0')).height)
    .toBeLessThan(before.height / 10);
});

test('a counterexample shows what each step changed, and draws folded charts when they open', async () => {
  const page = await open(resultOf([violated('bounded-etcd-load')]));
  await page.getByText('1 change of state').click();
  expect(await page.getByText('kubelet: running → stopped').isVisible()).toBe(true);
  expect(await page.locator('canvas').count()).toBe(2);
  await page.getByText('2 more charts').click();
  await expect.poll(() => page.locator('canvas').count()).toBe(4);
});

test('it follows the dark theme, switches on request, and prints light', async () => {
  const page = await open(compared, { colorScheme: 'dark' });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const isRedrawn = async () => (await inkOf(scans(page).first(), 'series-0')).pixels > 100;
  const dark = await background();
  expect(await isRedrawn()).toBe(true);
  await page.emulateMedia({ media: 'print' });
  expect(await background()).toBe('rgb(255, 255, 255)');
  await expect.poll(isRedrawn).toBe(true);
  await page.emulateMedia({ media: 'screen' });
  await page.getByRole('button', { name: 'Switch theme' }).click();
  expect(await background()).not.toBe(dark);
  await expect.poll(isRedrawn).toBe(true);
});

test('a phone does not have to scroll sideways', async () => {
  for (const result of [drilled, resultNamed(HOSTILE)]) {
    const page = await open(result, { viewport: { width: 360, height: 700 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
});

test('a hostile name stays text, in the page and in junit.xml', async () => {
  const result = resultNamed(HOSTILE);
  const page = await open(result);
  await page.locator('details').evaluateAll((all) => all.forEach((details) => (details.open = true)));
  await page.locator('.plot').first().press('ArrowRight');
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.locator('h1').textContent()).toContain(escapeTerminal(HOSTILE));
  const parsed = await page.evaluate((xml) => {
    const document = new DOMParser().parseFromString(xml, 'text/xml');
    return [
      document.querySelector('parsererror')?.textContent,
      document.querySelector('testcase')?.getAttribute('name'),
    ];
  }, renderJunit(result));
  expect(parsed).toEqual([undefined, escapeTerminal(HOSTILE)]);
});

test('without its script the page still gives the answer and the peaks', async () => {
  const page = await open(compared, { javaScriptEnabled: false });
  expect(await page.locator('h1').innerText()).toContain('1 property held');
  expect(await readings(page)).toEqual(['peak 90/s', 'peak 900/s']);
});
