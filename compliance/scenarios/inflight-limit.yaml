# With flow control off, a flood takes every slot for reads.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: list-flood, listsPerSecond: 100, seconds: 20 }]
cluster:
  name: inflight-limit
  kubernetesVersion: '1.37'
  nodes: 20
  apiServers: { count: 1, flags: { enable-priority-and-fairness: false, max-requests-inflight: 10 } }
  resources: { pods: { objects: 10000 } }
  clients:
    - { name: monitor, polls: [{ resource: services, interval: 500ms }] }
    - name: admin
      user: admin
      groups: [system:masters]
      polls: [{ resource: services, interval: 500ms }]
