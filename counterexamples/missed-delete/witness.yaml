# kopf does not compare a relist with what it had, so it never hears of a delete that it missed.
apiVersion: stampede/v1
kind: Cluster
name: missed-delete
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile: kopf
    informers: [{ resource: pods }]
commands: { only: [reinitialize-cache, delete] }
