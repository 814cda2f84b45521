import { parseRelease } from '../../../model/versions.ts';
import { normalizeFlags, validateFlags } from '../../config/cluster/flags/index.ts';
import { UnsupportedRow, differences, type RowCheck } from './row.ts';

interface Input {
  readonly component: string;
  readonly etcdVersion?: string;
  readonly flags: unknown;
}

/** Whether a component starts with the row's flags. */
export const checkFlagValidation: RowCheck = (row) => {
  const { component, etcdVersion, flags } = row.input as Input;
  if (component !== 'etcd' && component !== 'kube-apiserver') {
    throw new UnsupportedRow(`the flags of ${component} are not modeled`);
  }
  const release = parseRelease(row.kubernetes);
  if (release === undefined && component !== 'etcd') {
    throw new UnsupportedRow(`release ${row.kubernetes} is not modeled`);
  }
  const problems = validateFlags(component, normalizeFlags(flags), release, etcdVersion);
  return differences(row.observed, { starts: problems.length === 0 });
};
