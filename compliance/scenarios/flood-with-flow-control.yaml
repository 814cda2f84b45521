# flood-unchecked.yaml with the default flow control.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: list-flood, client: dashboard, listsPerSecond: 40, seconds: 90 }]
cluster:
  name: flood-with-flow-control
  kubernetesVersion: '1.30'
  nodes: 200
  budgets: { convergeWithin: 1m }
  apiServers: { count: 3, cpu: 16, memory: 64Gi }
  etcd: { version: 3.5.12, cpu: 4, memory: 8Gi }
  resources: { pods: { objects: 15000, objectSize: 16Ki } }
  clients:
    - name: dashboard
      replicas: 20
      floods: true
      polls: [{ resource: pods, interval: 10m }]
