# The Python client has no ping and no read timeout, so it never learns that its watch is gone.
apiVersion: stampede/v1
kind: Cluster
name: half-open-watch
kubernetesVersion: '1.34'
nodes: 2
clients:
  - name: script
    profile: kubernetes-client-python
    informers: [{ resource: pods }]
commands: { only: [partition] }
