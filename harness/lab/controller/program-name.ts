/** What verdicts call a controller: the program, and not what runs it. Never an option's value, which may be secret. */
import path from 'node:path';

const LAUNCHERS =
  /^(node|nodejs|npx|tsx|deno|bun|python[\d.]*|ruby|java|go|cargo|dotnet|(ba|da|z)?sh|env|exec|nice|run)$/;
/** These run a script or, when they are given none, a program of their own. */
const FRAMEWORKS = /^kopf$/;

/** What leaves no doubt that the next word is a program: a plain variable, or `-c` or `-m`. */
const LEADS_ON = /^(\w+=[^'"`(\\]*|-[cm])$/;
/** What follows these is code that the program uses. */
const NAMES_LIBRARIES = /^(-cp|-classpath|--class-path|--module-path|--import|--require|--loader)$/;
const PLAIN_NAME = /^[\w./][\w./-]*$/;
const SCRIPT = /\.([cm]?[jt]s|py|rb|jar|go|dll|sh)$/;
const JAVA_CLASS = /^([a-z_]\w*\.)*[A-Z]\w*$/;
/** Files and folders that any project has. */
const SAYS_NOTHING = /^((main|index|__main__)(\.\w+)?|src|dist|build|out|lib|bin|cmd)$/;

/** `folder` is where it runs. */
export function programName(command: readonly string[], folder: string): string {
  const file = path.resolve(folder, programIn(command));
  return (
    file.split(path.sep).findLast((part) => part !== '' && !SAYS_NOTHING.test(part)) ?? path.basename(file)
  );
}

function programIn(command: readonly string[]): string {
  const words = command
    .flatMap((word, index) => (command[index - 1] === '-c' ? word.split(/\s+/) : word))
    .filter((word, index, all) => !NAMES_LIBRARIES.test(word) && !NAMES_LIBRARIES.test(all[index - 1] ?? ''));
  const isJava = words.some((word) => path.basename(word) === 'java');
  const rest = words.filter((word) => !LEADS_ON.test(word) && !LAUNCHERS.test(path.basename(word)));
  const isProgram = (word: string, index: number): boolean =>
    word === command[0] ||
    (isJava && JAVA_CLASS.test(word)) ||
    (PLAIN_NAME.test(word) && /\w/.test(word) && (index === 0 || SCRIPT.test(word)));
  const programs = rest.filter(isProgram);
  return programs.find((word) => !FRAMEWORKS.test(path.basename(word))) ?? programs.at(0) ?? command[0];
}
