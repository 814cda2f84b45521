# The events etcd has a small quota, so that a short surge fills it.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: event-storm, eventsPerSecond: 100, seconds: 25 }]
cluster:
  name: events-store-full
  kubernetesVersion: '1.37'
  nodes: 10
  apiServers: { flags: { etcd-servers-overrides: /events#https://etcd-events:2379 } }
  etcd: { overrides: { events: { flags: { quota-backend-bytes: 2097152 } } } }
