# 5,000 nodes and 150,000 pods, with the tuning that guides to large clusters recommend. Not all of it helps:
# `lint` warns of two settings, which are marked below.
# It is slow to search, so begin with `check --runs 3`. Those runs violate no "must" property, which shows little,
# and two "should" properties: ready-means-warm and retries-desynchronized.
apiVersion: stampede/v1
kind: Cluster
name: large
kubernetesVersion: '1.37'
nodes: 5000
apiServers:
  count: 5
  cpu: 64
  memory: 256Gi
  flags:
    max-requests-inflight: 3000
    max-mutating-requests-inflight: 1000
    # A long outage of this etcd gets every apiserver killed, unless livenessProbe.exclude has etcd.
    etcd-servers-overrides: /events#https://etcd-events-0:2379;https://etcd-events-1:2379;https://etcd-events-2:2379
    # At the rate below, an hour of events would not fit in 8 GiB.
    event-ttl: 20m
    shutdown-delay-duration: 15s
    shutdown-watch-termination-grace-period: 30s
etcd: # The events store has the same machines and flags.
  version: '3.6.5'
  cpu: 16
  memory: 64Gi
  disk: { fsync: 1ms, throughput: 1G }
  walDisk: { fsync: 500us, throughput: 1G }
  flags:
    wal-dir: /mnt/wal
    heartbeat-interval: 250
    election-timeout: 1250
    quota-backend-bytes: 8589934592
    auto-compaction-mode: periodic
    auto-compaction-retention: 5m
    # This gains nothing above 2 MiB, the most that an apiserver sends.
    max-request-bytes: 10485760
resources:
  pods: { objects: 150000, objectSize: 8Ki, writesPerSecond: 50 }
  services: { objects: 2000, objectSize: 2Ki }
  # Four fifths of all writes. The rest are 500 lease renewals, 17 node statuses and 50 pod updates a second.
  events: { objectSize: 1Ki, createsPerSecond: 2270 }
clients:
  - name: log-agent
    replicas: per-node
    user: system:serviceaccount:logging:agent
    informers:
      - { resource: pods, fieldSelector: 'spec.nodeName=$(NODE_NAME)' }
