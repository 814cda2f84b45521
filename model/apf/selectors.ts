/** As much of the syntax of selectors as decides what a request is classified and charged as. */

interface FieldTerm {
  readonly field: string;
  readonly equal: boolean;
  readonly value: string;
}

/** The terms, sorted as the server sorts them; null if they do not parse (`fields.ParseSelector`, 1.30–1.37). */
export function parseFieldSelector(selector: string): FieldTerm[] | null {
  const terms: FieldTerm[] = [];
  for (const term of (selector.match(/(?:\\.?|[^\\,])+/gs) ?? []).sort()) {
    const [, field, operator, value = '='] = /^(.*?)(!=|==|=)(.*)$/s.exec(term) ?? [];
    if (!/^(?:\\[\\,=]|[^\\,=])*$/.test(value)) return null;
    terms.push({ field, equal: operator !== '!=', value: value.replace(/\\(.)/g, '$1') });
  }
  return terms;
}

/** The value that the terms require of a field; empty if they require none. */
export function pinnedValue(terms: readonly FieldTerm[], field: string): string {
  return terms.find((term) => term.field === field && term.equal)?.value ?? '';
}

const NAME = '[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?';
const KEY = `(?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?/)?${NAME}`;
const VALUE = ` ?(?:${NAME} ?)?`;
const CONDITION = ` ?(?:==?|!=)${VALUE}| ?[<>] ?\\d+| (?:not)?in ?\\(${VALUE}(?:\\n${VALUE})*\\)`;
const REQUIREMENT = new RegExp(`^(?:! ?${KEY}|${KEY}(?:${CONDITION})?)$`);

export function parsesAsLabelSelector(selector: string): boolean {
  const spaced = selector.replace(/\s+/g, ' ').trim();
  // A comma inside parentheses parts values, not requirements, so a newline takes its place.
  const requirements = spaced.replace(/\([^()]*\)/g, (values) => values.replaceAll(',', '\n')).split(',');
  return spaced === '' || requirements.every((requirement) => REQUIREMENT.test(requirement.trim()));
}
