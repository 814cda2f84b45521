# Events that wait for their store keep seats in system, where a kubelet's pod statuses go too.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: event-storm, eventsPerSecond: 500, seconds: 20 }]
cluster:
  name: events-store-outrun
  kubernetesVersion: '1.37'
  nodes: 20
  apiServers: { count: 1, flags: { etcd-servers-overrides: /events#https://etcd-events:2379 } }
  etcd: { overrides: { events: { disk: { fsync: 10ms, throughput: 5M } } } }
  resources: { events: { objectSize: 4Ki } }
  clients:
    - name: pod-status
      replicas: per-node
      user: system:node:$(NODE_NAME)
      writes: [{ resource: pods, verb: patch, subresource: status, interval: 2s }]
