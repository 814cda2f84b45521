# client-go doubles its wait.
apiVersion: stampede/v1
kind: Cluster
name: backoff-on-failure
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: client-go
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver, reinitialize-cache, drop-watches, restart-clients] }
