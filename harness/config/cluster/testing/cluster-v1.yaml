# Every field of stampede/v1. Users keep such files: add to this one, and never change what is there.
apiVersion: stampede/v1
kind: Cluster
name: production
kubernetesVersion: '1.34'
nodes: 500
kubelet: { version: '1.32' }
apiServers:
  count: 3
  cpu: 16
  memory: 32Gi
  startupTime: 6s
  livenessProbe: { exclude: [etcd] }
  flags:
    max-requests-inflight: 400
    feature-gates: WatchCacheInitializationPostStartHook=true
    etcd-servers-overrides: /events#https://events:2379
etcd:
  version: '3.5.21'
  members: 5
  cpu: 8
  memory: 24Gi
  disk: { fsync: 3ms, throughput: 200M }
  walDisk: { fsync: 500us }
  flags:
    quota-backend-bytes: 8589934592
    wal-dir: /mnt/wal
  overrides:
    events: { members: 1, flags: { quota-backend-bytes: 4294967296 } }
manifests: [flow-control.yaml]
resources:
  pods: { objects: 15000, objectSize: 8Ki, writesPerSecond: 50, namespaces: 600 }
  events: { objectSize: 1Ki, createsPerSecond: 20 }
  devices.iot.example.com: { objects: 2000000, objectSize: 2Ki, servedBy: aggregated }
  zones-*.dns.example.com:
    { types: 2, objects: 10, scope: Cluster, conversionTime: 2ms, createsPerSecond: 1, deletesPerSecond: 1 }
clients:
  - name: log-agent
    replicas: per-node
    profile: client-go
    user: system:serviceaccount:logging:agent
    watchEventsPerSecond: 200
    informers:
      - { resource: pods, fieldSelector: 'spec.nodeName=$(NODE_NAME)' }
      - { resource: pods, labelSelector: app=web, matches: 2% }
  - name: device-operator
    profile: { extends: client-go, version: '1.33' }
    user: system:serviceaccount:iot:operator
    leaderElection: true
    qps: 20
    burst: 30
    informers:
      - { resource: devices.iot.example.com, reconcile: { verb: patch, subresource: status, workers: 4 } }
      - { resource: zones-*.dns.example.com }
  - name: ci
    replicas: 400
    user: system:serviceaccount:ci-$(INDEX):runner
    groups: [pipelines]
    floods: true
    polls:
      - { resource: pods, namespace: ci-$(INDEX), interval: 5s, resourceVersion: '' }
      - { resource: pods, namespace: ci-$(INDEX), interval: 1m30s, resourceVersion: '0', limit: 500 }
    writes:
      - { resource: pods, namespace: ci-$(INDEX), verb: update, interval: 1m }
commands: { except: [slow-disk] }
budgets: { convergeWithin: 4m, etcdCopies: 12 }
accepted:
  - { property: retry-after-honored, client: log-agent, reason: fixed in the next release }
