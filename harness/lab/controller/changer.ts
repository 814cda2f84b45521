/** Makes the changes of one run, as an administrator and around the proxy. */
import type { Micros } from '../../../model/kernel/units.ts';
import type { ApiClient, RequestOptions } from '../servers/client.ts';
import { patchTo } from './edits.ts';
import type { Specimen, Targets } from './probes.ts';
import { now } from './proxy/exchange.ts';
import type { Change } from './steps.ts';

const CONFLICT = 409;

export class Changer {
  lastAt: Micros = 0;
  /** An object cannot be created while its forerunner is terminating, and later changes wait their turn. */
  private readonly waiting = new Map<Specimen, Change[]>();
  /** The fields that have their other value. */
  private readonly edited = new Map<Specimen, Set<string>>();

  constructor(
    private readonly admin: ApiClient,
    private readonly targets: Targets,
  ) {}

  async make(change: Change): Promise<void> {
    for (const specimen of this.targets.get(change.target) ?? [])
      this.waiting.set(specimen, [...(this.waiting.get(specimen) ?? []), change]);
    await this.catchUp();
  }

  /** Gives an object a newer version, and leaves it as it was. */
  async touch(url: string): Promise<void> {
    for (const value of ['true', null]) await this.admin.request(url, annotating('stampede-touched', value));
    this.lastAt = now();
  }

  async catchUp(): Promise<void> {
    await Promise.all(
      [...this.waiting].map(async ([specimen, changes]) => {
        while (changes.length > 0 && (await this.send(specimen, changes[0]))) {
          changes.shift();
          this.lastAt = now();
        }
      }),
    );
  }

  /** False if it has to wait. A controller may have deleted a probe, so no other refusal matters. */
  private async send(specimen: Specimen, { verb, field }: Change): Promise<boolean> {
    const { admin } = this;
    const { collection, url, object, edits } = specimen;
    if (verb === 'create')
      return (await admin.request(collection, { method: 'POST', body: object })).status !== CONFLICT;
    if (verb === 'delete') {
      this.edited.delete(specimen);
      await admin.request(`${url}?gracePeriodSeconds=0`, { method: 'DELETE' });
      return true;
    }
    const edit = edits.find((known) => known.field === field) ?? edits.at(0);
    const edited = this.edited.get(specimen) ?? new Set();
    this.edited.set(specimen, edited);
    const goesBack = edited.delete(edit?.field ?? '');
    if (!goesBack) edited.add(edit?.field ?? '');
    const annotate = annotating('stampede-edited', String(!goesBack));
    await admin.request(url, edit === undefined ? annotate : patchTo(edit, goesBack ? edit.from : edit.to));
    return true;
  }
}

function annotating(key: string, value: string | null): RequestOptions {
  return { method: 'PATCH', body: { metadata: { annotations: { [key]: value } } } };
}
