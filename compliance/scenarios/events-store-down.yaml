# Events that hang keep their seats. Newer releases also probe the events etcd.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: event-storm, eventsPerSecond: 100, seconds: 40 }
  - { type: etcd-outage, store: events, mode: dead, seconds: 40 }
cluster:
  name: events-store-down
  kubernetesVersion: '1.37'
  nodes: 20
  apiServers: { count: 1, flags: { etcd-servers-overrides: /events#https://etcd-events:2379 } }
  clients:
    - name: pod-status
      replicas: per-node
      user: system:node:$(NODE_NAME)
      writes: [{ resource: pods, verb: patch, subresource: status, interval: 2s }]
