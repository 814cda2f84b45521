# Watchers of a custom resource with a conversion webhook share a level of five seats with a bystander.
apiVersion: stampede/v1
kind: Cluster
name: unready-cache-watches-hold-seats
kubernetesVersion: '1.30'
nodes: 2
apiServers: { count: 1 }
resources:
  widgets.example.com: { objects: 100, conversionTime: 1ms }
manifests:
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: PriorityLevelConfiguration
    metadata: { name: tenants }
    spec:
      type: Limited
      limited:
        nominalConcurrencyShares: 2
        borrowingLimitPercent: 0
        limitResponse: { type: Queue, queuing: {} }
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: { name: tenants }
    spec:
      priorityLevelConfiguration: { name: tenants }
      distinguisherMethod: { type: ByUser }
      rules:
        - subjects: [{ kind: Group, group: { name: tenants } }]
          resourceRules:
            [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true }]
clients:
  - name: watcher
    replicas: 10
    groups: [tenants]
    informers: [{ resource: widgets.example.com }]
  - name: bystander
    groups: [tenants]
    polls: [{ resource: services, interval: 2s, resourceVersion: '0' }]
