# The operator waits for as long as the server asks, and tries again.
apiVersion: stampede/v1
kind: Cluster
name: watch-abandoned-after-429
kubernetesVersion: '1.30'
nodes: 2
apiServers:
  count: 1
  flags: { max-requests-inflight: 160, max-mutating-requests-inflight: 80 }
resources:
  widgets.example.com: { objects: 20, writesPerSecond: 0.1 }
  gadgets.example.com: { objects: 20, writesPerSecond: 0.1 }
manifests:
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: PriorityLevelConfiguration
    metadata: { name: operators }
    spec:
      type: Limited
      limited:
        nominalConcurrencyShares: 1
        borrowingLimitPercent: 0
        limitResponse: { type: Reject }
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: { name: operators }
    spec:
      priorityLevelConfiguration: { name: operators }
      distinguisherMethod: { type: ByUser }
      rules:
        - subjects: [{ kind: Group, group: { name: operators } }]
          resourceRules:
            [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true }]
clients:
  - name: operator
    groups: [operators]
    profile: client-go
    informers: [{ resource: widgets.example.com }, { resource: gadgets.example.com }]
