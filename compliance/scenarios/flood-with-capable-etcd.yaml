# flood-unchecked.yaml with an etcd that allows consistent cache reads.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: list-flood, client: dashboard, listsPerSecond: 40, seconds: 90 }]
cluster:
  name: flood-with-capable-etcd
  kubernetesVersion: '1.30'
  nodes: 200
  budgets: { convergeWithin: 1m }
  apiServers: { count: 3, cpu: 16, memory: 64Gi, flags: { enable-priority-and-fairness: false } }
  etcd: { version: 3.5.21, cpu: 4, memory: 8Gi }
  resources: { pods: { objects: 15000, objectSize: 16Ki } }
  clients:
    - name: dashboard
      replicas: 20
      floods: true
      polls: [{ resource: pods, interval: 10m }]
