# The informer forgets its version on 410, and lists again.
apiVersion: stampede/v1
kind: Cluster
name: informer-repeats-expired-watch
kubernetesVersion: '1.34'
nodes: 2
apiServers: { count: 1 }
clients:
  - name: informer
    profile:
      informer:
        reactions: [{ places: [stream], faults: [410], action: relist-unset }]
    informers: [{ resource: pods }]
