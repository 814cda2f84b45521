# The level has shares.
apiVersion: stampede/v1
kind: Cluster
name: clients-are-served
kubernetesVersion: '1.34'
nodes: 50
resources:
  pods: { objects: 10000 }
clients:
  - name: ci
    replicas: 150
    user: system:serviceaccount:ci:runner
    polls: [{ resource: pods, interval: 3s }]
manifests:
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: PriorityLevelConfiguration
    metadata: { name: ci }
    spec:
      type: Limited
      limited: { nominalConcurrencyShares: 30, borrowingLimitPercent: 0, limitResponse: { type: Reject } }
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: { name: ci }
    spec:
      matchingPrecedence: 8000
      priorityLevelConfiguration: { name: ci }
      rules:
        - subjects: [{ kind: ServiceAccount, serviceAccount: { namespace: ci, name: runner } }]
          resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], clusterScope: true }]
commands: { only: [restart-clients] }
