# A level with one queue, which a flood fills for everyone in it.
apiVersion: stampede/v1
kind: Cluster
name: fair-queue-isolation
kubernetesVersion: '1.34'
nodes: 3
apiServers: { count: 1 }
resources:
  pods: { objects: 3000 }
manifests:
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: PriorityLevelConfiguration
    metadata: { name: tenants }
    spec:
      type: Limited
      limited:
        nominalConcurrencyShares: 10
        borrowingLimitPercent: 0
        limitResponse: { type: Queue, queuing: { queues: 1, handSize: 1 } }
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
  - name: ci
    groups: [tenants]
    floods: true
    polls: [{ resource: pods, interval: 1m }]
  - name: operator
    groups: [tenants]
    writes: [{ resource: pods, interval: 1s }]
commands: { only: [list-flood] }
