/** Flags as command lines, environments and configuration files spell them. */
import { isRecord, type InputDocument } from '../../io/yaml.ts';
import { at, entriesOf, isSet, itemsOf, oneOrMany, settingOf, textAt, textOf } from './fields.ts';
import type { Flag, Setting } from './facts.ts';

/** These take a value only after `=`, so the next word is not theirs. */
const SWITCHES = ['enable-priority-and-fairness', 'watch-cache', 'shutdown-send-retry-after'];

const plainName = (name: string): string => name.trim().replace(/^-+/, '').replaceAll('_', '-');

export function isFlag({ value }: Setting): boolean {
  return /^--?[a-z]/i.test(value);
}

/** `--name=value`, `--name value`, `-name=value` or `--switch`, among other words. */
export function flagsInWords(words: readonly Setting[]): Flag[] {
  return words.flatMap((word, index) => {
    if (!isFlag(word)) return [];
    const flag = flagInItem(word);
    const next = words.at(index + 1);
    // What k3s and RKE2 pass on may have dashes of its own.
    const isValue = next && (!isFlag(next) || flag.name.endsWith('-arg'));
    const takesNext = isValue && !word.value.includes('=') && !SWITCHES.includes(flag.name);
    return takesNext ? { ...flag, value: next.value } : flag;
  });
}

/** One whole flag, with or without its dashes. */
export function flagInItem({ value: item, place }: Setting): Flag {
  const [, name, value = 'true'] = /^([^=\s]*)(?:[=\s]([^]*))?$/.exec(item.trim()) ?? ['', ''];
  return { name: plainName(name), value: value.trim(), place };
}

/** A map of names to values or lists, a list of `name` and `value`, or a list of whole flags. */
export function flagsInField(field: InputDocument): Flag[] {
  if (isRecord(field.value)) {
    return entriesOf(field).flatMap(([name, given]) => {
      const values = oneOrMany(given).map(textOf);
      if (isRecord(given.value) || values.length === 0) return [];
      return { name: plainName(name), value: values.join(','), place: given.locate() };
    });
  }
  const items = oneOrMany(field);
  if (!items.some(({ value }) => isRecord(value))) return flagsInItems(items.map(settingOf));
  return items.map((item) =>
    isRecord(item.value)
      ? { name: plainName(textAt(item, 'name')), value: textAt(item, 'value'), place: item.locate() }
      : flagInItem(settingOf(item)),
  );
}

/** Whole flags, with or without dashes, among which a value may follow its flag as an item of its own. */
export function flagsInItems(items: readonly Setting[]): Flag[] {
  const isValue = (item: Setting, index: number): boolean =>
    index > 0 &&
    /^--[\w-]+$/.test(items[index - 1].value) &&
    !isFlag(item) &&
    !/^[a-z-]+=[^=]/.test(item.value);
  return items.flatMap((item, index) => {
    if (isValue(item, index)) return [];
    const next = items.at(index + 1);
    return next && isValue(next, index + 1) ? { ...flagInItem(item), value: next.value } : flagInItem(item);
  });
}

/** A map of gates to true or false, as one `--feature-gates`. */
export function gatesInField(field: InputDocument): Flag[] {
  const gates = entriesOf(field).map(([gate, on]) => `${gate}=${textOf(on)}`);
  return gates.length === 0 ? [] : [{ name: 'feature-gates', value: gates.join(','), place: field.locate() }];
}

/** etcd reads `ETCD_WAL_DIR` as `--wal-dir`, and passes over an empty one. */
export function etcdFlagsInVariables(variables: readonly Flag[]): Flag[] {
  return variables
    .filter(({ name, value }) => name.startsWith('ETCD_') && value !== '')
    .map((variable) => ({ ...variable, name: plainName(variable.name.slice('ETCD_'.length).toLowerCase()) }));
}

/** A container's `env`. A value that comes from a Secret or a ConfigMap is not there to read. */
export function variablesInField(field: InputDocument): Flag[] {
  return itemsOf(field)
    .filter((item) => isSet(at(item, 'value')))
    .map((item) => ({ name: textAt(item, 'name'), value: textAt(item, 'value'), place: item.locate() }));
}
