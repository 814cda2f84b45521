/** Reads a FlowSchema or a PriorityLevelConfiguration as a server would: converted, defaulted, validated. */
import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_LEVELS, defaultSchemas } from '../../../model/apf/defaults.ts';
import { FLOW_CONTROL_API_VERSION, type FlowSchema, type PriorityLevel } from '../../../model/apf/objects.ts';
import type { Release } from '../../../model/versions.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import { isRecord } from '../../io/yaml.ts';
import {
  decodeLevel,
  decodeLevelBeforeV1beta3,
  decodeSchema,
  type Doubt,
  type FieldError,
  type Findings,
} from './decode.ts';
import { levelSpec } from './level-spec.ts';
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
  const invalid: FieldError[] = [];
  const object = read(value, release, findings, invalid);
  const errors = [...findings.errors, ...invalid];
  const decodes = findings.errors.length === 0;
  return { ...(errors.length === 0 && { object }), errors, decodes, doubts: findings.doubts };
}

function read(
  value: unknown,
  release: Release,
  findings: Findings,
  invalid: FieldError[],
): FlowSchema | PriorityLevel | undefined {
  const refuse = refusingInto(findings.errors);
  if (!isRecord(value)) {
    refuse('', `a manifest must be a map, not ${quote(value)}`);
    return undefined;
  }
  const choice = (field: string, choices: string[]): string => {
    const given = typeof value[field] === 'string' ? value[field] : '';
    if (!choices.includes(given))
      refuse(field, `cannot be ${quote(value[field])}${suggestion(given, choices)}`);
    return given;
  };
  const apiVersion = choice('apiVersion', API_VERSIONS);
  const kind = choice('kind', KINDS);
  if (findings.errors.length > 0) return undefined;
  if (apiVersion !== FLOW_CONTROL_API_VERSION) findings.doubts.push(conversion(apiVersion, kind, release));

  return kind === 'FlowSchema'
    ? readSchema(value, release, findings, invalid)
    : readLevel(value, apiVersion, findings, invalid);
}

function conversion(apiVersion: string, kind: string, release: Release): Doubt {
  const refused = !servesApiVersion(release, apiVersion);
  const state = refused
    ? `is not served by Kubernetes ${release.name}`
    : 'is not served from Kubernetes 1.32';
  const renamed = kind !== 'FlowSchema' && BEFORE_V1BETA3.includes(apiVersion);
  const mend = `write ${FLOW_CONTROL_API_VERSION}${renamed ? ', with nominalConcurrencyShares for assuredConcurrencyShares' : ''}`;
  return { field: 'apiVersion', message: `${apiVersion} ${state}, and was converted; ${mend}`, refused };
}

function refusingInto(errors: FieldError[]): Refuse {
  return (field, message) => errors.push({ field, message });
}

function readSchema(
  value: unknown,
  release: Release,
  findings: Findings,
  invalid: FieldError[],
): FlowSchema | undefined {
  const decoded = decodeSchema(value, '', findings);
  if (findings.errors.length > 0) return undefined;
  const refuse = refusingInto(invalid);
  const name = checkMetadata(decoded.metadata, refuse);
  const errorsBefore = invalid.length;
  const spec = schemaSpec(name, decoded.spec, refuse);
  checkFixed(name, invalid.length === errorsBefore && spec, defaultSchemas(release), refuse);
  return { apiVersion: FLOW_CONTROL_API_VERSION, kind: 'FlowSchema', metadata: { name }, spec };
}

function readLevel(
  value: unknown,
  apiVersion: string,
  findings: Findings,
  invalid: FieldError[],
): PriorityLevel | undefined {
  const early = BEFORE_V1BETA3.includes(apiVersion);
  const decoded = (early ? decodeLevelBeforeV1beta3 : decodeLevel)(value, '', findings);
  if (findings.errors.length > 0) return undefined;
  const refuse = refusingInto(invalid);
  const name = checkMetadata(decoded.metadata, refuse);
  const field = early ? 'assuredConcurrencyShares' : 'nominalConcurrencyShares';
  const marked = decoded.metadata.annotations.has(KEEP_ZERO_SHARES);
  if (marked && apiVersion === FLOW_CONTROL_API_VERSION) {
    refuse('metadata.annotations', `${KEEP_ZERO_SHARES} is for v1beta3 only; remove it`);
  }
  const keepsZero = apiVersion === V1BETA3 ? marked : !early;
  const errorsBefore = invalid.length;
  const spec = levelSpec(name, decoded.spec, { field, keepsZero }, refuse);
  const onlySetsExempt = name === 'exempt' && decoded.spec.type === 'Exempt' && !decoded.spec.limited;
  if (!onlySetsExempt) checkFixed(name, invalid.length === errorsBefore && spec, DEFAULT_LEVELS, refuse);
  return (
    spec && {
      apiVersion: FLOW_CONTROL_API_VERSION,
      kind: 'PriorityLevelConfiguration',
      metadata: { name },
      spec,
    }
  );
}

function checkFixed(
  name: string,
  validSpec: unknown,
  defaults: readonly (FlowSchema | PriorityLevel)[],
  refuse: Refuse,
): void {
  if (!FIXED_NAMES.includes(name)) return;
  if (defaults.some(({ metadata, spec }) => metadata.name === name && isDeepStrictEqual(spec, validSpec)))
    return;
  refuse('spec', `the spec of ${quote(name)} is fixed; restore it, or give your object another name`);
}
