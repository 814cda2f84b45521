# etcd's defaults, and the apiserver's.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: wait, seconds: 1 }]
cluster:
  name: churn-without-auto-compaction
  kubernetesVersion: '1.37'
  nodes: 1
  etcd: { flags: { quota-backend-bytes: 8589934592 } }
  resources: { configmaps: { objects: 200, objectSize: 320Ki, writesPerSecond: 5 } }
