/** Validating and mutating webhook configurations, without their addresses, certificates and expressions. */
import { z } from 'zod';
import { integer } from '../../io/quantities.ts';
import { isRecord } from '../../io/yaml.ts';

export const WEBHOOK_KINDS = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'] as const;

const objectName = z.string().regex(/^[^\p{Cc}\s/]{1,253}$/u, 'expected a name with no space or slash');
/** YAML makes a number or a boolean of an unquoted value. */
const labelValue = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const unused = z.unknown().optional();

const rule = z.strictObject({
  operations: z.array(z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*'])).min(1),
  apiGroups: z.array(z.string()).min(1),
  apiVersions: z.array(z.string()).optional(),
  resources: z.array(z.string()).min(1),
  scope: z.enum(['Cluster', 'Namespaced', '*']).optional(),
});

const selector = z.strictObject({
  matchLabels: z.record(z.string(), labelValue).optional(),
  matchExpressions: z
    .array(
      z
        .strictObject({
          key: z.string(),
          operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
          values: z.array(labelValue).optional(),
        })
        .refine(
          ({ operator, values = [] }) => operator.endsWith('In') === values.length > 0,
          'In and NotIn need values, and the other operators take none',
        ),
    )
    .optional(),
});

/** The fields that bear on the model, which a cluster file can also override. */
export const WEBHOOK_FIELDS = {
  failurePolicy: z.enum(['Fail', 'Ignore']).optional(),
  timeoutSeconds: integer({ min: 1, max: 30 }).optional(),
  rules: z.array(rule).optional(),
  namespaceSelector: selector.optional(),
  objectSelector: selector.optional(),
  matchConditions: z.array(z.object({ name: z.string() })).optional(),
};

const service = z.object({ namespace: objectName.default('default'), name: objectName });
const usedFields = z.object({
  name: objectName,
  clientConfig: z.object({ service: service.optional() }).optional(),
  ...WEBHOOK_FIELDS,
});

const webhook = z
  .strictObject({
    ...usedFields.shape,
    admissionReviewVersions: unused,
    matchPolicy: unused,
    reinvocationPolicy: unused,
    sideEffects: unused,
  })
  .transform((all) => usedFields.parse(all));

export const webhookConfigurationSchema = z.preprocess(
  withoutBlanks,
  z.object({
    apiVersion: z.string().optional(),
    kind: z.enum(WEBHOOK_KINDS),
    metadata: z.object({ name: objectName }),
    webhooks: z.array(webhook).default([]),
  }),
);

export type WebhookConfiguration = z.output<typeof webhookConfigurationSchema>;
export type WebhookManifest = WebhookConfiguration['webhooks'][number];

export function isWebhookConfiguration(manifest: { kind: string }): manifest is WebhookConfiguration {
  return WEBHOOK_KINDS.some((kind) => kind === manifest.kind);
}

/** Helm leaves fields with no value, which a server takes as absent. */
function withoutBlanks<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutBlanks) as Value;
  if (!isRecord(value)) return value;
  const set = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(set.map(([name, field]) => [name, withoutBlanks(field)])) as Value;
}
