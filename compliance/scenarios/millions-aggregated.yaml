# The objects live in the store of an aggregated API server.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: wait, seconds: 30 }]
cluster:
  name: millions-aggregated
  kubernetesVersion: '1.37'
  nodes: 3
  budgets: { convergeWithin: 30s }
  apiServers: { count: 1, cpu: 16, memory: 64Gi }
  etcd: { cpu: 8, memory: 32Gi }
  resources:
    devices.iot.example.com: { objects: 2000000, objectSize: 2Ki, writesPerSecond: 2, servedBy: aggregated }
