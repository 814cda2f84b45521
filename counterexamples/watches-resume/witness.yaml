# An agent that lists before every watch.
apiVersion: stampede/v1
kind: Cluster
name: watches-resume
kubernetesVersion: '1.34'
nodes: 3
clients:
  - name: agent
    replicas: 1
    profile:
      { extends: client-go, informer: { reactions: [{ faults: [closed, reset], action: relist, wait: 0s }] } }
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver, reinitialize-cache, drop-watches, restart-clients] }
