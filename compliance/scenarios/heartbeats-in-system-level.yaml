# The schema takes heartbeats out of node-high, and puts them with the kubelets' events.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: slow-disk, store: events, fsyncMilliseconds: 20000, seconds: 40 }
  - { type: event-storm, eventsPerSecond: 20, seconds: 40 }
cluster:
  name: heartbeats-in-system-level
  kubernetesVersion: '1.37'
  nodes: 20
  apiServers:
    count: 1
    flags:
      max-requests-inflight: 40
      max-mutating-requests-inflight: 20
      etcd-servers-overrides: /events#https://etcd-events:2379
  etcd: { overrides: { events: { members: 1 } } }
  manifests:
    - apiVersion: flowcontrol.apiserver.k8s.io/v1
      kind: FlowSchema
      metadata: { name: protect-system-heartbeats }
      spec:
        matchingPrecedence: 50
        priorityLevelConfiguration: { name: system }
        rules:
          - subjects: [{ kind: Group, group: { name: system:nodes } }]
            resourceRules:
              - verbs: ['*']
                apiGroups: ['', coordination.k8s.io]
                resources: [nodes, nodes/status, leases]
                clusterScope: true
                namespaces: ['*']
