apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: pipelines
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 20
    limitResponse:
      type: Queue
      queuing: { queues: 32, handSize: 4, queueLengthLimit: 50 }
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: pipelines
spec:
  priorityLevelConfiguration: { name: pipelines }
  matchingPrecedence: 8000
  distinguisherMethod: { type: ByUser }
  rules:
    - subjects:
        - { kind: Group, group: { name: pipelines } }
      resourceRules:
        - { verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'] }
