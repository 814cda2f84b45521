# An agent that lives on after a 429, but asks for nothing more.
apiVersion: stampede/v1
kind: Cluster
name: eventual-convergence
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: gives-up-on-429
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver, reinitialize-cache, drop-watches, restart-clients] }
