# The usual tuning, on machines of the default size for so many nodes.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  # So that every node has been seen to renew its lease.
  - { type: wait, seconds: 11 }
  - type: restart-apiserver
    servers: all
    graceful: false
    downSeconds: 1
    extraFillSeconds: 0
cluster:
  name: restart-of-5000-nodes
  kubernetesVersion: '1.37'
  nodes: 5000
  apiServers:
    count: 5
    flags:
      max-requests-inflight: 3000
      max-mutating-requests-inflight: 1000
      etcd-servers-overrides: /events#https://etcd-events:2379
  etcd:
    version: 3.6.5
    disk: { fsync: 1ms, throughput: 1G }
    walDisk: { fsync: 500us, throughput: 1G }
    flags:
      heartbeat-interval: 250
      election-timeout: 1250
      quota-backend-bytes: 8589934592
      auto-compaction-mode: periodic
      auto-compaction-retention: 5m
      max-request-bytes: 10485760
