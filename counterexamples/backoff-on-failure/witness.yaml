# The Node client's restart handler waits a fixed 5 s.
apiVersion: stampede/v1
kind: Cluster
name: backoff-on-failure
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: kubernetes-client-node
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver, reinitialize-cache, drop-watches, restart-clients] }
