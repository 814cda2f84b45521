/** Settings that are not YAML: argument and environment files, systemd units, scripts and flag dumps. */
import { etcdFlagsInVariables, flagInItem, flagsInWords, isFlag } from '../flag-syntax.ts';
import { statementsOf, wordsOf, type Word } from '../shell-words.ts';
import { claimVersion, setVariable, type Flag, type Setting, type Facts } from '../facts.ts';
import { programOf, readCommand, readLooseFlags } from './command-line.ts';

const ASSIGNMENT = /^([A-Za-z_]\w*)\+?=([^]*)$/;
const BARE_FLAG = /^[a-z][a-z\d]*(-[a-z\d]+)+=/;
const ONLY_VARIABLE = /^\$\{?(\w+)\}?$/;
/** What a component logs at start, from `--v=1`. */
const LOGGED_FLAG = /^FLAG: --([\w-]+)=\\?"(.*?)\\?"(?=$|[\s,"\\])/;

export function readScript(facts: Facts, text: string, file: string | undefined, firstLine = 1): void {
  if (readFlagDump(facts, text, file)) return;
  const placed = ({ text: value, line }: Word): Setting => ({ value, place: { file, line } });
  const variables = new Map<string, Word>();
  const commands: Word[][] = [];
  const loose: Word[] = [];

  for (const words of statementsOf(withoutUnitSyntax(text), firstLine)) {
    const bare = BARE_FLAG.test(words[0].text);
    if (bare) loose.push({ ...words[0], text: `--${words[0].text}` });
    else if (isFlag(placed(words[0]))) words.forEach((word) => loose.push(word));
    else commands.push(takeAssignments(words, variables));
  }

  // A variable that a command names gives its words to that command, whatever it is called.
  const unused = new Map(variables);
  for (const words of commands) {
    const expanded = words.flatMap((word) => {
      // A whole command in quotes, as after `sh -c`.
      if (/^[^-].*\s--[a-z]/s.test(word.text)) return wordsOf(word);
      const name = ONLY_VARIABLE.exec(word.text)?.[1] ?? '';
      const value = variables.get(name);
      if (value === undefined || !/^\s*-/.test(value.text)) return word;
      unused.delete(name);
      return wordsOf(value);
    });
    readCommand(facts, expanded.map(placed));
  }
  readLooseFlags(facts, flagsInWords(loose.map(placed)));

  const plain: Flag[] = [];
  for (const [name, word] of unused) {
    if (/(^|\s)--?[a-z]/.test(word.text))
      readLooseFlags(facts, flagsInWords(wordsOf(word).map(placed)), name);
    else plain.push({ name, ...placed(word) });
  }
  readVariables(facts, plain);
}

export function readVariables(facts: Facts, variables: readonly Flag[]): void {
  for (const variable of variables) {
    setVariable(facts, variable.name, variable);
    if (/^ETCD_(VER|VERSION|IMAGE_TAG)$/.test(variable.name)) {
      claimVersion(facts, 'etcd', variable, variable.name);
    }
  }
  const flags = etcdFlagsInVariables(variables);
  if (flags.length > 0) facts.flagSets.push({ component: 'etcd', flags });
}

/** Leaves a unit's command and environment as shell text, on the same lines, and blanks its prose. */
function withoutUnitSyntax(text: string): string {
  return text
    .replace(/^[ \t]*(?:ExecStart[ \t]*=[ \t]*[-@+!:]*|Environment[ \t]*=)/gm, '')
    .replace(/^[ \t]*(?:;|(?:Description|Documentation|Exec[A-Z]\w+)[ \t]*=).*?(?=\\?$)/gm, '');
}

/** Notes `NAME=value` wherever it stands, as after `export` or `docker run -e`, and returns the rest. */
function takeAssignments(words: readonly Word[], variables: Map<string, Word>): Word[] {
  const rest: Word[] = [];
  for (const [index, word] of words.entries()) {
    const [, name, value] = ASSIGNMENT.exec(word.text) ?? [];
    if (name === undefined || (rest.length > 0 && name !== name.toUpperCase())) rest.push(word);
    else if (rest.length === 0 && value.startsWith('-') && words.slice(index + 1).every(isUnquotedRest)) {
      // systemd needs no quotes around several flags.
      const text = [value, ...words.slice(index + 1).map((later) => later.text)].join(' ');
      variables.set(name, { text, line: word.line });
      break;
    } else {
      const earlier = variables.get(name)?.text ?? '';
      const own = new RegExp(`\\$(\\{${name}(:-)?\\}|${name}\\b)`, 'g');
      const text = word.text.startsWith(`${name}+`) ? earlier + value : value.replace(own, () => earlier);
      variables.set(name, { text: text.slice(0, 100_000), line: word.line });
    }
  }
  return rest;
}

function isUnquotedRest({ text }: Word): boolean {
  return !ASSIGNMENT.test(text) && !programOf({ value: text, place: {} });
}

/** Every flag with its value, as the apiserver logs them at start and as `/flagz` serves them. */
function readFlagDump(facts: Facts, text: string, file: string | undefined): boolean {
  const isFlagz = /^\s*kube-apiserver flags$/m.test(text.slice(0, 200));
  if (!isFlagz && !text.includes('FLAG: --')) return false;
  const flags = new Map<string, Flag>();
  for (const [index, line] of text.split('\n').entries()) {
    const fromFlag = line.slice(Math.max(0, line.indexOf('FLAG: --')));
    const [, name, value] = (isFlagz ? /^([a-z][\w-]*)(?:: ?|=| )(.*)$/ : LOGGED_FLAG).exec(fromFlag) ?? [];
    if (name === undefined) continue;
    // Lists are printed in brackets, and gates behind the name of their component.
    const plain = value.replace(/^(?:map)?\[(.*)\]$/, '$1');
    const given = name === 'feature-gates' ? plain.replace(/(^|,)(kube)?:/g, '$1') : plain;
    // A log may hold several starts, and the last one counts.
    if (given === '') flags.delete(name);
    else flags.set(name, flagInItem({ value: `${name}=${given}`, place: { file, line: index + 1 } }));
  }
  const [, version] = /\] Version: (v\S+)$/m.exec(text) ?? [];
  if (version && flags.has('etcd-servers')) {
    claimVersion(facts, 'kube-apiserver', { value: version, place: { file } }, 'the version that it logged');
  }
  return readLooseFlags(facts, [...flags.values()], isFlagz ? 'kube-apiserver' : '');
}
