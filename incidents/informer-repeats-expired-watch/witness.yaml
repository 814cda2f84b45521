# An informer overlooks a 410 inside the stream, and reconnects at once from the same version. Its other
# habits are client-go's.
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
        reactions: [{ places: [stream], faults: [410], action: resume }]
    informers: [{ resource: pods }]
