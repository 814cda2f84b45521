# client-go reports what has vanished.
apiVersion: stampede/v1
kind: Cluster
name: missed-delete
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: client-go
    informers: [{ resource: pods }]
commands: { only: [reinitialize-cache, delete] }
