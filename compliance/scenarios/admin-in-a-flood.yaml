# A flood fills its level's seats and queues.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: list-flood, listsPerSecond: 50, seconds: 10 }]
cluster:
  name: admin-in-a-flood
  kubernetesVersion: '1.37'
  nodes: 1
  apiServers: { count: 1, flags: { max-requests-inflight: 40, max-mutating-requests-inflight: 20 } }
  resources: { pods: { objects: 10000 } }
  clients:
    - name: admin
      user: admin
      groups: [system:masters]
      polls: [{ resource: services, interval: 500ms }]
