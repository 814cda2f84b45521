# An agent that answers 410 by watching from the same version again.
apiVersion: stampede/v1
kind: Cluster
name: expired-version
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: never-relists
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver, reinitialize-cache, drop-watches, restart-clients] }
