/** GKE's audit entries, which Google Cloud rewrites into a form of its own. */
import { countOf, fieldsOf, textOf, type Fields } from './event.ts';

export const GKE_CAVEAT =
  "GKE's entries leave out each request's query (selectors, limit and resourceVersion), its Retry-After and the end of each watch";

/** By gRPC code, as google.rpc.Code maps them. */
const HTTP_STATUS = [200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401];

export function isGkeEntry({ protoPayload }: Fields): boolean {
  return fieldsOf(protoPayload).serviceName === 'k8s.io';
}

/** The entry in the fields of Kubernetes' own event, with an empty URI. */
export function fromGkeEntry({ protoPayload, insertId, operation, timestamp }: Fields): Fields {
  const { methodName, resourceName, authenticationInfo, requestMetadata, status } = fieldsOf(protoPayload);
  const { callerIp, callerSuppliedUserAgent } = fieldsOf(requestMetadata);
  const { id = insertId, first, last } = fieldsOf(operation);
  const { code, message } = fieldsOf(status);
  const verb = textOf(methodName).split('.').at(-1) || undefined;
  const httpStatus = HTTP_STATUS.at(countOf(code)) ?? code;
  // An entry has one time, so that of a watch's end cannot be told from its start. It counts only as a sign of life.
  const watchStage = last && !first ? 'RequestReceived' : 'ResponseStarted';
  return {
    auditID: id,
    stage: verb === 'watch' && httpStatus === 200 ? watchStage : 'ResponseComplete',
    requestURI: '',
    verb,
    user: { username: fieldsOf(authenticationInfo).principalEmail },
    sourceIPs: [callerIp],
    userAgent: callerSuppliedUserAgent,
    objectRef: objectRefOf(textOf(resourceName)),
    // A Retry-After is at least a second.
    responseStatus: { code: httpStatus, message, details: { retryAfterSeconds: Number(httpStatus === 429) } },
    requestReceivedTimestamp: timestamp,
    stageTimestamp: timestamp,
  };
}

/** `core/v1/namespaces/shop/pods/web-0/status`. A path such as `readyz` names no resource. */
function objectRefOf(resourceName: string): Fields {
  const [group, version = '', ...rest] = resourceName.split('/');
  if (!/^v\d/.test(version)) return {};
  const isNamespaced = rest[0] === 'namespaces' && rest.length > 2;
  const [resource, name, subresource] = isNamespaced ? rest.slice(2) : rest;
  const namespace = isNamespaced ? rest[1] : '';
  return { apiGroup: group === 'core' ? '' : group, namespace, resource, name, subresource };
}
