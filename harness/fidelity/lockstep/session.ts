/** What the two live checks share: the labs that they start, the release that stands for the server, the result. */
import path from 'node:path';
import { parseRelease, RELEASE_NAMES } from '../../../model/versions.ts';
import { serverFlags, type CacheServer } from '../conformance/cache-lab.ts';
import type { PlacedRow } from '../conformance/recordings.ts';
import { digestOf, lineOf, type Row, type RowOutcome } from '../conformance/row.ts';
import { checkRow, summarize, type Verification } from '../conformance/verify.ts';
import { groupsBy } from '../../io/group-by.ts';
import { InputError } from '../../io/input-error.ts';
import { writeWhole } from '../../io/write-file.ts';
import type { Flags } from '../../lab/servers/flags.ts';
import { withLab, type Lab } from '../../lab/servers/lab.ts';

/** A difference counts when it shows this many times in a row. */
export const CONFIRMATIONS = 3;

export interface LiveOptions {
  readonly outputDir: string;
  readonly assets?: string;
  /** Also saves all that the server did, as rows. */
  readonly record?: boolean;
  readonly onProgress?: (share: number, label: string) => void;
}

export interface LiveVerification extends Verification {
  /** The server's version. Null if no row could be run. */
  kubernetes: string | null;
  /** Of generated runs. */
  seed?: number;
  /** Differences that did not show again, and were put down to timing. */
  unconfirmed: number;
  /** The files in which rows were saved. */
  saved: string[];
  notes: string[];
}

export interface ServerSettings extends Omit<CacheServer, 'kubernetes'> {
  readonly flags?: Flags;
}

/** A real server made ready for rows that begin alike. */
export interface Stage<Input> {
  /** Each runs one row at a time and gives what it observed. They may run side by side. */
  readonly lanes: readonly ((input: Input) => Promise<unknown>)[];
  close?(): Promise<void>;
}

export class Session {
  readonly checked: { row: PlacedRow; outcome: RowOutcome }[] = [];
  readonly notes = new Set<string>();
  unconfirmed = 0;
  /** The server's version, and the one that the model is run as. Empty until a lab has started. */
  kubernetes = '';
  modeled = '';
  private readonly saved = new Set<string>();
  private readonly recorded = new Map<string, Row>();

  constructor(private readonly options: LiveOptions) {}

  withServer(server: ServerSettings, use: (lab: Lab) => Promise<void>): Promise<void> {
    const { etcdCapable } = server;
    const apiServerFlags = { ...server.flags, ...serverFlags(server) };
    return withLab({ assets: this.options.assets, etcdCapable, apiServerFlags }, (lab) => {
      for (const note of lab.notes) this.notes.add(note);
      this.kubernetes = lab.recordedVersion;
      this.modeled = modeledVersion(lab.kubernetesVersion);
      if (this.modeled !== lab.kubernetesVersion) {
        this.notes.add(
          `The model does not know ${lab.release}, so it ran as ${this.modeled}, the newest that it knows.`,
        );
      }
      return use(lab);
    });
  }

  /** The model against what the server did. */
  check(row: Omit<Row, 'kubernetes'>): RowOutcome {
    return checkRow({ ...row, kubernetes: this.modeled });
  }

  /** The name follows from the contents, so no earlier difference is lost. */
  save({ kind, input, observed }: Omit<Row, 'kubernetes'>): PlacedRow {
    const row = { kind, kubernetes: this.kubernetes, input, observed };
    const file = path.join(this.options.outputDir, 'differences', `${kind}-${digestOf(row)}.jsonl`);
    writeWhole(file, lineOf(row));
    this.saved.add(file);
    return { ...row, file, line: 1 };
  }

  record(played: Omit<Row, 'kubernetes'>): void {
    const row = { ...played, kubernetes: this.kubernetes };
    if (this.options.record) this.recorded.set(digestOf(row), row);
  }

  result(): LiveVerification {
    for (const rows of groupsBy([...this.recorded.values()], ({ kind }) => kind)) {
      const name = `${rows[0].kind}-${digestOf(...rows)}.jsonl`;
      const file = path.join(this.options.outputDir, 'recordings', name);
      writeWhole(file, rows.map(lineOf).join(''));
      this.saved.add(file);
    }
    return {
      ...summarize(this.checked),
      kubernetes: this.kubernetes || null,
      unconfirmed: this.unconfirmed,
      saved: [...this.saved],
      notes: [...this.notes],
    };
  }
}

export function modeledVersion(version: string): string {
  if (parseRelease(version) !== undefined) return version;
  const newest = RELEASE_NAMES[RELEASE_NAMES.length - 1];
  if (version.localeCompare(newest, 'en', { numeric: true }) > 0) return newest;
  throw new InputError(`kube-apiserver is ${version}, and the model begins at ${RELEASE_NAMES[0]}`);
}
