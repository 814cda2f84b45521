# The agents back off between the repeats of a request, from 1 s to 2 minutes, with jitter.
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
    profile:
      requests:
        repeatReadsOn: [429, 5xx, reset, timeout]
        delay: { first: 1s, factor: 2, max: 2m, jitter: 1 }
    informers: [{ resource: policies-*.network.example.com }]
