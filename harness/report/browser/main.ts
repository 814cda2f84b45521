/** The script of report.html. Without it the page still has all its text. */
import { LinkedCharts } from './linked-charts.ts';
import { forgetColors } from './paint.ts';

const root = document.documentElement;
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
root.classList.add('has-script');
root.dataset.theme = prefersDark.matches ? 'dark' : 'light';

const groups = [...document.querySelectorAll<HTMLElement>('[data-runs]')].map(
  (section) => new LinkedCharts(section, JSON.parse(section.dataset.runs ?? '')),
);

function redraw(): void {
  forgetColors();
  for (const group of groups) group.redraw();
}

function setTheme(isDark: boolean): void {
  root.dataset.theme = isDark ? 'dark' : 'light';
  redraw();
}

prefersDark.addEventListener('change', () => setTheme(prefersDark.matches));
document.getElementById('theme')?.addEventListener('click', () => setTheme(root.dataset.theme !== 'dark'));
matchMedia('print').addEventListener('change', redraw);

// Paper cannot be unfolded.
let openedForPrint: HTMLDetailsElement[] = [];
addEventListener('beforeprint', () => {
  openedForPrint = [...document.querySelectorAll<HTMLDetailsElement>('details:not([open], .unprinted)')];
  for (const details of openedForPrint) details.open = true;
});
addEventListener('afterprint', () => {
  for (const details of openedForPrint) details.open = false;
  redraw();
});
