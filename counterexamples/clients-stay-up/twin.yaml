# client-go backs off and tries again.
apiVersion: stampede/v1
kind: Cluster
name: clients-stay-up
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: client-go
    informers: [{ resource: pods }]
commands: { only: [reinitialize-cache] }
