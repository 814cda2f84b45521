# The cluster of `npm run measure:drill`. It fits two cores unscaled. Informers list only once their watches
# have failed for good, so it is the pollers that meet the cold cache with lists.
apiVersion: stampede/v1
kind: Cluster
name: herd
kubernetesVersion: '1.34'
nodes: 100
apiServers:
  # So there is no balancer, and every client meets the cold caches.
  count: 1
  # Few enough seats that on 1.30 the watches which wait for a cache use them up, and others get 429.
  flags: { max-requests-inflight: 80, max-mutating-requests-inflight: 40 }
resources:
  pods: { objects: 2000, objectSize: 1Ki, writesPerSecond: 1 }
clients:
  # Served by etcd on 1.30, and refused from 1.31 on.
  - name: node-agent
    replicas: 20
    user: system:serviceaccount:monitoring:agent
    polls:
      - { resource: pods, fieldSelector: 'spec.nodeName=$(NODE_NAME)', resourceVersion: '0', interval: 20s }
  # Served by etcd on every release.
  - name: inventory
    replicas: 4
    user: system:serviceaccount:inventory:reader-$(INDEX)
    polls:
      - { resource: pods, resourceVersion: '0', limit: 500, interval: 20s }
