# The Python client's usual loop has no handler, so an error from a cache that is filling ends the process.
apiVersion: stampede/v1
kind: Cluster
name: clients-stay-up
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: kubernetes-client-python
    informers: [{ resource: pods }]
commands: { only: [reinitialize-cache] }
