# Nothing compacts.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: wait, seconds: 1 }]
cluster:
  name: churn-without-any-compaction
  kubernetesVersion: '1.37'
  nodes: 1
  apiServers: { flags: { etcd-compaction-interval: 0 } }
  etcd: { flags: { quota-backend-bytes: 8589934592 } }
  resources: { configmaps: { objects: 200, objectSize: 320Ki, writesPerSecond: 5 } }
