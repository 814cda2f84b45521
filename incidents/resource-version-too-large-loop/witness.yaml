# Two apiservers whose caches of a quiet resource hear no progress from etcd. The agents list again after a
# broken watch, and keep their version when it is too large, as client-go once did.
apiVersion: stampede/v1
kind: Cluster
name: resource-version-too-large-loop
kubernetesVersion: '1.30'
nodes: 6
apiServers: { count: 2 }
etcd:
  flags: { experimental-watch-progress-notify-interval: 2h }
resources:
  csidrivers: { objects: 2 }
clients:
  - name: agent
    replicas: per-node
    profile:
      informer:
        silenceTimeout: 20s # drops an idle connection, so the next may reach the other apiserver
        reactions:
          - { places: [list], faults: [version-too-large], action: retry, wait: 1s }
          - { places: [watch, stream], faults: [reset, refused], action: relist, wait: 1s }
          - { places: [stream], faults: [silence], action: relist }
    informers: [{ resource: csidrivers }]
