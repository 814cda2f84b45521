# The replicas start at once in a level that has room for one list, and rejects the rest.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: restart-clients, client: client-go }
  - { type: restart-clients, client: controller-runtime }
cluster:
  name: go-clients-refused
  kubernetesVersion: '1.37'
  nodes: 1
  # Stricter than the defaults, which allow what does no harm: a claim is held to its words.
  budgets: { convergeWithin: 1m, synchronizedShare: 0.5 }
  apiServers: { count: 1 }
  resources: { pods: { objects: 5000 } }
  manifests:
    - apiVersion: flowcontrol.apiserver.k8s.io/v1
      kind: PriorityLevelConfiguration
      metadata: { name: agents }
      spec:
        type: Limited
        limited:
          nominalConcurrencyShares: 1
          borrowingLimitPercent: 0
          limitResponse: { type: Reject }
    - apiVersion: flowcontrol.apiserver.k8s.io/v1
      kind: FlowSchema
      metadata: { name: agents }
      spec:
        priorityLevelConfiguration: { name: agents }
        rules:
          - subjects: [{ kind: Group, group: { name: agents } }]
            resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], clusterScope: true }]
  clients:
    - name: client-go
      profile: client-go
      replicas: 8
      groups: [agents]
      informers: [{ resource: pods }]
    - name: controller-runtime
      profile: controller-runtime
      replicas: 8
      groups: [agents]
      informers: [{ resource: pods }]
