# An agent that answers 429 at its own pace.
apiVersion: stampede/v1
kind: Cluster
name: retry-after-honored
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: ignores-retry-after
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver, reinitialize-cache, drop-watches, restart-clients] }
