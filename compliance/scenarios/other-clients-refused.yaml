# The replicas start at once in a level that has room for one list, and rejects the rest.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: restart-clients, client: kubernetes-client-node }
  - { type: restart-clients, client: kubernetes-client-python }
  - { type: restart-clients, client: kopf }
cluster:
  name: other-clients-refused
  kubernetesVersion: '1.37'
  nodes: 1
  budgets: { convergeWithin: 1m }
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
    - name: kubernetes-client-node
      profile: kubernetes-client-node
      replicas: 8
      groups: [agents]
      informers: [{ resource: pods }]
    - name: kubernetes-client-python
      profile: kubernetes-client-python
      replicas: 8
      groups: [agents]
      informers: [{ resource: pods }]
    - name: kopf
      profile: kopf
      replicas: 8
      groups: [agents]
      informers: [{ resource: pods }]
