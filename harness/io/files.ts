/** The files behind a command's arguments, through folders and archives, each as a stream of text. */
import { createReadStream, type BigIntStats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { gunzipped, isTar, isZip, tarMembers, zipMembers, type Member } from './archives.ts';
import { InputError } from './input-error.ts';
import { openText, peek, type TextSource } from './text-source.ts';
import { displayName, isGzip, unreadable } from './text.ts';

const MOST_FILES = 100_000;
/** Layers of gzip, zip and tar. An archive can be made to hold itself. */
const MOST_LAYERS = 6;

export interface InputFile {
  /** The name to show. That of an archive's member begins with the archive's. */
  readonly file: string;
  /** Given on the command line, and not found in a folder or an archive. */
  readonly named: boolean;
  /** When it was written, in milliseconds since 1970. NaN for standard input. */
  readonly modified: number;
  /** Rejects with an `InputError` if it cannot be read. The text is there only until the next file is asked for. */
  open(): Promise<TextSource>;
}

type Origin = Omit<InputFile, 'open'>;

/**
 * Each file comes once, and folders in order of name. Whatever cannot be read, be it a folder or the rest
 * of an archive, comes as a file that fails to open, so that nothing goes missing in silence.
 */
export async function* filesOf(inputs: readonly string[]): AsyncGenerator<InputFile> {
  const seen = new Set<string>();
  const isNew = (identity: string): boolean => !seen.has(identity) && seen.add(identity).size > 0;
  const identityOf = (file: string, { dev, ino }: BigIntStats): string =>
    ino === 0n ? path.resolve(file) : `${dev}:${ino}`;
  // A file that is named stays so, though a folder that holds it comes first.
  const namedPaths = new Set(inputs.map((input) => path.resolve(input)));

  async function* visit(file: string): AsyncGenerator<InputFile> {
    const named = namedPaths.has(path.resolve(file));
    try {
      const entry = await stat(file, { bigint: true });
      if (!isNew(identityOf(file, entry))) return;
      if (entry.isDirectory()) {
        for (const name of (await readdir(file)).sort())
          if (!isClutter(name)) yield* visit(path.join(file, name));
      } else if (named || entry.isFile()) {
        // A pipe is read only when it is named, as `<(kubectl …)` is.
        const origin = { file, named, modified: Number(entry.mtimeMs) };
        yield* unpack(origin, createReadStream(file), 0, entry.isFile() ? file : undefined);
      }
    } catch (error) {
      yield failed({ file, named, modified: Number.NaN }, error);
    }
  }

  let files = 0;
  for (const input of new Set(inputs)) {
    const piped = { file: displayName('-'), named: true, modified: Number.NaN };
    for await (const file of input === '-' ? unpack(piped, process.stdin, 0) : visit(input)) {
      if (++files > MOST_FILES) throw new InputError(`there are more files than the limit of ${MOST_FILES}`);
      yield file;
    }
  }
}

/** Hidden entries, unless they are named as logs are, and what npm and macOS leave behind. */
function isClutter(name: string): boolean {
  if (name === 'node_modules' || name === '__MACOSX' || name.startsWith('._')) return true;
  return name.startsWith('.') && !/^\.\.?$|audit|\.log/i.test(name);
}

/** `onDisk` is the path of these very bytes, if they have one. */
async function* unpack(
  origin: Origin,
  bytes: AsyncIterable<Uint8Array>,
  layers: number,
  onDisk?: string,
): AsyncGenerator<InputFile> {
  const { head, all, close } = await peek(bytes);
  async function* unpackEach(members: AsyncIterable<Member>): AsyncGenerator<InputFile> {
    for await (const { name, modified, content } of members) {
      if (name.split('/').some(isClutter)) continue;
      const file = `${origin.file}/${name.replace(/^\.?\//, '')}`;
      yield* unpack({ file, named: false, modified }, content, layers + 1);
    }
  }
  try {
    const start = Buffer.concat(head);
    if (layers > MOST_LAYERS) throw new Error(`it is packed more than ${MOST_LAYERS} times over`);
    if (isGzip(start)) yield* unpack(origin, gunzipped(all), layers + 1);
    else if (isTar(start)) yield* unpackEach(tarMembers(all));
    else if (isZip(start)) yield* unpackEach(zipMembers(onDisk ?? all));
    else yield { ...origin, open: () => openText(origin.file, start, all) };
  } catch (error) {
    yield failed(origin, error);
  } finally {
    await close();
  }
}

function failed(origin: Origin, error: unknown): InputFile {
  return { ...origin, open: () => Promise.reject(unreadable(origin.file, error)) };
}
