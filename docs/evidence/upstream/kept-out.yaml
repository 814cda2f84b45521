apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: wait, seconds: 11 }
  - { type: restart-apiserver, servers: all, graceful: false, downSeconds: 1, extraFillSeconds: 0 }
cluster:
  name: kept-out
  kubernetesVersion: '1.34'
  nodes: 10
  apiServers: { cpu: 64, memory: 256Gi }
  etcd: { cpu: 16, memory: 64Gi, flags: { quota-backend-bytes: 8589934592 } }
  # As many pods as 15,000 nodes have.
  resources: { pods: { objects: 450000 } }
