# An agent on each node lists whole collections, with client-go's own retries. A short request timeout lets
# 32 nodes stand for a large cluster.
apiVersion: stampede/v1
kind: Cluster
name: agent-list-storm-sustains-itself
kubernetesVersion: '1.30'
nodes: 32
apiServers:
  count: 1
  cpu: 2
  memory: 512Gi
  flags: { request-timeout: 5s, max-requests-inflight: 800 }
resources:
  policies-*.network.example.com: { types: 10, objects: 4000, objectSize: 8Ki }
clients:
  - name: agent
    replicas: per-node
    informers: [{ resource: policies-*.network.example.com }]
