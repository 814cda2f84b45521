/** Finds rules whose every request an earlier schema takes, by classifying one request of each sort. */
import { flowOf } from '../../../model/apf/classify.ts';
import type { FlowControlConfig } from '../../../model/apf/config.ts';
import { groupsOf, type User } from '../../../model/apf/identity.ts';
import { ruleMatches, type RequestAttributes } from '../../../model/apf/matching.ts';
import type { FlowSchema, Rule, Subject } from '../../../model/apf/objects.ts';
import type { FieldError } from '../../config/flow-control/decode.ts';
import { quote } from '../../io/suggest.ts';
import { listed } from '../../../text/words.ts';

/** Stands for `*`. No schema lists it, so only another `*` covers it, and that covers everything else too. */
const UNLISTED = '\0';
const EVERY_VERB = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection'];
const ANONYMOUS: User = { name: 'system:anonymous', groups: groupsOf('system:anonymous') };
/** Past this many requests, a rule gets the benefit of the doubt. */
const MOST_TRIED = 5_000;

export function shadowedRules(schema: FlowSchema, config: FlowControlConfig): FieldError[] {
  const { rules = [], matchingPrecedence } = schema.spec;
  const place = config.schemas.findIndex(({ object }) => object.metadata.name === schema.metadata.name);
  if (config.schemas[place].level < 0) return [];
  const takers = rules.map((rule) => takersOf(rule, schema.metadata.name, config));
  const describe = (names: readonly string[]): string => {
    const earlier = config.schemas
      .map(({ object }) => object)
      .filter(({ metadata }) => names.includes(metadata.name));
    const shown = earlier.map(({ metadata, spec }) => `${quote(metadata.name)} (${spec.matchingPrecedence})`);
    const first = earlier[0].spec.matchingPrecedence;
    const tie = first === matchingPrecedence ? ', since a tie goes to the earlier name' : '';
    const mend = first > 2 ? `set matchingPrecedence below ${first}, or remove it` : 'remove it';
    return `is shadowed: every request that it matches goes first to ${listed(shown)}${tie}; ${mend}`;
  };
  if (rules.length > 0 && takers.every((names) => names.length > 0)) {
    return [{ field: 'spec.matchingPrecedence', message: `this schema ${describe(takers.flat())}` }];
  }
  return takers.flatMap((names, index) =>
    names.length > 0 ? [{ field: `spec.rules[${index}]`, message: `this rule ${describe(names)}` }] : [],
  );
}

/** The schemas that take the rule's requests; none if any request gets through to its own. */
function takersOf(rule: Rule, own: string, config: FlowControlConfig): string[] {
  const takers = new Set<string>();
  let tried = 0;
  for (const user of [...rule.subjects.map(plainestUser), ANONYMOUS]) {
    for (const request of requestsOf(rule)) {
      if (++tried > MOST_TRIED) return [];
      const flow = ruleMatches(rule, request, user) && flowOf(config, request, user);
      if (!flow) continue;
      if (flow.schema === own) return [];
      takers.add(flow.schema);
    }
  }
  return [...takers];
}

function unlisted(value: string): string {
  return value === '*' ? UNLISTED : value;
}

/** The user whom the subject matches, and as few other subjects as can be. */
function plainestUser(subject: Subject): User {
  const account = (namespace: string, name: string): string =>
    `system:serviceaccount:${namespace}:${unlisted(name)}`;
  const user = (name: string, ...groups: string[]): User => ({ name, groups: groupsOf(name, groups) });
  if (subject.kind === 'User') return user(unlisted(subject.user.name));
  if (subject.kind === 'ServiceAccount')
    return user(account(subject.serviceAccount.namespace, subject.serviceAccount.name));
  const accounts = /^system:serviceaccounts(?::([^:]+))?$/.exec(subject.group.name);
  return accounts
    ? user(account(accounts[1] ?? UNLISTED, '*'))
    : user(UNLISTED, unlisted(subject.group.name));
}

function* requestsOf({ resourceRules = [], nonResourceRules = [] }: Rule): Generator<RequestAttributes> {
  for (const { verbs, apiGroups, resources, clusterScope, namespaces = [] } of resourceRules) {
    const scopes = [...(clusterScope ? [''] : []), ...namespaces.map(unlisted)];
    for (const verb of verbs[0] === '*' ? EVERY_VERB : verbs) {
      for (const apiGroup of apiGroups.map(unlisted)) {
        for (const [resource, subresource = ''] of resources.map((path) => unlisted(path).split('/'))) {
          for (const namespace of scopes)
            yield { verb, apiGroup, resource, subresource, namespace, name: '' };
        }
      }
    }
  }
  for (const { verbs, nonResourceURLs } of nonResourceRules) {
    // A URL also covers the paths below it, but whatever covers the URL itself covers those too.
    const paths = nonResourceURLs.map((url) => (url === '*' ? '/' : url.replace(/\*$/, '')));
    for (const verb of verbs.map(unlisted)) for (const path of paths) yield { verb, path };
  }
}
