# Twenty replicas of a dashboard list every pod, with no resourceVersion, twice a second each.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: list-flood, client: dashboard, listsPerSecond: 40, seconds: 90 }]
cluster:
  name: cascade
  kubernetesVersion: '1.30'
  nodes: 200
  budgets: { convergeWithin: 1m }
  apiServers: { count: 3, cpu: 16, memory: 64Gi }
  etcd: { version: 3.5.21, cpu: 4, memory: 8Gi }
  resources: { pods: { objects: 15000, objectSize: 16Ki } }
  clients:
    - name: dashboard
      replicas: 20
      floods: true
      polls: [{ resource: pods, interval: 10m }]
