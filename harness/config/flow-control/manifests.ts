/** Reads a FlowSchema or a PriorityLevelConfiguration as a server would: converted, defaulted, validated. */
import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_LEVELS, defaultSchemas } from '../../../model/apf/defaults.ts';
import { FLOW_CONTROL_API_VERSION, type FlowSchema, type PriorityLevel } from '../../../model/apf/objects.ts';
import { RELEASE_NAMES, releaseOf, type Release } from '../../../model/versions.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import { isRecord } from '../../io/yaml.ts';
import {
  decodeLevel,
  decodeLevelBeforeV1beta3,
  decodeSchema,
  type DecodedMetadata,
  type Doubt,
  type FieldError,
  type Findings,
} from './decode.ts';
import { levelSpec, type SharesDialect } from './level-spec.ts';
import { checkMetadata, type Refuse } from './names.ts';
import { schemaSpec } from './schema-spec.ts';

export interface FlowControlReading {
  /** Present exactly when there are no errors. */
  readonly object?: FlowSchema | PriorityLevel;
  readonly errors: FieldError[];
  /** False when a value has the wrong type. Like the server, we then validate nothing. */
  readonly decodes: boolean;
  /** What was read in spite of a flaw: an unknown field, a quoted number, an API version that is not served. */
  readonly doubts: Doubt[];
}

const GROUP = 'flowcontrol.apiserver.k8s.io';
const V1BETA3 = `${GROUP}/v1beta3`;
const BEFORE_V1BETA3 = ['v1beta2', 'v1beta1', 'v1alpha1'].map((version) => `${GROUP}/${version}`);
const API_VERSIONS = [FLOW_CONTROL_API_VERSION, V1BETA3, ...BEFORE_V1BETA3];
const KINDS = ['FlowSchema', 'PriorityLevelConfiguration'];
const KEEP_ZERO_SHARES = 'flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares';
const FIXED_NAMES = ['exempt', 'catch-all'];

export function servesApiVersion(release: Release, apiVersion: unknown): boolean {
  return (
    apiVersion === FLOW_CONTROL_API_VERSION || (apiVersion === V1BETA3 && release.servesFlowControlV1beta3)
  );
}

export function readFlowControlObject(value: unknown, release: Release): FlowControlReading {
  const findings: Findings = { errors: [], doubts: [] };
  const { errors, doubts } = findings;
  const refuse: Refuse = (field, message) => errors.push({ field, message });
  const undecoded = { errors, doubts, decodes: false };
  if (!isRecord(value)) {
    refuse('', `a manifest must be a map, not ${quote(value)}`);
    return undecoded;
  }
  const choice = (field: string, choices: string[]): string => {
    const given = typeof value[field] === 'string' ? value[field] : '';
    if (!choices.includes(given))
      refuse(field, `cannot be ${quote(value[field])}${suggestion(given, choices)}`);
    return given;
  };
  const apiVersion = choice('apiVersion', API_VERSIONS);
  const kind = choice('kind', KINDS);
  if (errors.length > 0) return undecoded;
  if (apiVersion !== FLOW_CONTROL_API_VERSION) doubts.push(conversion(apiVersion, kind, release));

  const decodeKind =
    kind === 'FlowSchema'
      ? decodeSchema
      : BEFORE_V1BETA3.includes(apiVersion)
        ? decodeLevelBeforeV1beta3
        : decodeLevel;
  const { metadata, spec: decoded } = decodeKind(value, '', findings);
  if (errors.length > 0) return undecoded;

  const name = checkMetadata(metadata, refuse);
  const spec =
    'rules' in decoded
      ? schemaSpec(name, decoded, refuse)
      : levelSpec(name, decoded, dialectOf(apiVersion, metadata, refuse), refuse);
  const setsOnlyExempt =
    name === 'exempt' && 'type' in decoded && decoded.type === 'Exempt' && !decoded.limited;
  if (FIXED_NAMES.includes(name) && !setsOnlyExempt) {
    const defaults = kind === 'FlowSchema' ? defaultSchemas(release) : DEFAULT_LEVELS;
    const isSound = !errors.some(({ field }) => field.startsWith('spec'));
    if (
      !isSound ||
      !defaults.some((fixed) => fixed.metadata.name === name && isDeepStrictEqual(fixed.spec, spec))
    )
      refuse('spec', `the spec of ${quote(name)} is fixed; restore it, or give your object another name`);
  }
  const object = { apiVersion: FLOW_CONTROL_API_VERSION, kind, metadata: { name }, spec } as
    FlowSchema | PriorityLevel;
  return { ...(errors.length === 0 && { object }), errors, doubts, decodes: true };
}

function dialectOf(apiVersion: string, { annotations }: DecodedMetadata, refuse: Refuse): SharesDialect {
  if (BEFORE_V1BETA3.includes(apiVersion)) return { field: 'assuredConcurrencyShares', keepsZero: false };
  const marked = annotations.has(KEEP_ZERO_SHARES);
  if (marked && apiVersion !== V1BETA3)
    refuse('metadata.annotations', `${KEEP_ZERO_SHARES} is for v1beta3 only; remove it`);
  return { field: 'nominalConcurrencyShares', keepsZero: marked || apiVersion !== V1BETA3 };
}

function conversion(apiVersion: string, kind: string, release: Release): Doubt {
  const refused = !servesApiVersion(release, apiVersion);
  const state = refused
    ? `is not served by Kubernetes ${release.name}`
    : `is not served from Kubernetes ${RELEASE_NAMES.find((name) => !servesApiVersion(releaseOf(name), apiVersion))}`;
  const renamed = kind !== 'FlowSchema' && BEFORE_V1BETA3.includes(apiVersion);
  const mend = `write ${FLOW_CONTROL_API_VERSION}${renamed ? ', with nominalConcurrencyShares for assuredConcurrencyShares' : ''}`;
  return { field: 'apiVersion', message: `${apiVersion} ${state}, and was converted; ${mend}`, refused };
}
