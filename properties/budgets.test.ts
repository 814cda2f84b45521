import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BUDGET_FIELDS, DEFAULT_BUDGETS } from './budgets.ts';

const page = readFileSync(new URL('../docs/properties.md', import.meta.url), 'utf8');

/** The words before a default, where they are not "`name` is" or "`name` (". */
const LEAD_INS = {
  informerFailures: '(?=\\d+ failures in )',
  informerFailureWindow: '\\d+ failures in ',
  fleetRateRatio: '(?=\\w+ the undisturbed rate, over)',
  fleetRateWindow: 'the undisturbed rate, over ',
  terminalAttempts: '(?=\\d+ attempts in )',
  terminalWindow: '\\d+ attempts in ',
  nodeGracePeriod: '`nodeGracePeriod` .* then ',
};
const MICROSECONDS = { ms: 1e3, s: 1e6, m: 60e6 };
const RATIOS = ['heldSeatShare', 'fleetRateRatio', 'backoffGrowth', 'synchronizedShare', 'unservedShare'];

function documented(name) {
  const leadIn = LEAD_INS[name] ?? `\`${name}\` (?:is |\\()`;
  const [, amount, unit] = page.match(`${leadIn}(Twice|\\d+(?:[,.]\\d+)?)(ms|s|m)?\\b`)!;
  const value = amount === 'Twice' ? 2 : Number(amount.replace(',', ''));
  if (unit !== undefined) return { value: value * MICROSECONDS[unit], kind: 'duration' };
  return { value, kind: RATIOS.includes(name) ? 'ratio' : 'count' };
}

test.each(Object.entries(DEFAULT_BUDGETS))('%s is what docs/properties.md says', (name, value) => {
  expect({ value, kind: BUDGET_FIELDS[name].kind }).toEqual(documented(name));
});

test('every budget is described in sentences, for the schema of cluster files', () => {
  for (const { description } of Object.values(BUDGET_FIELDS)) expect(description).toMatch(/^[A-Z].+\.$/);
});
