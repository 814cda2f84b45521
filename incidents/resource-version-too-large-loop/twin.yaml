# The agents answer a version that is too large with a consistent list, and etcd's progress notifications
# keep quiet caches current.
apiVersion: stampede/v1
kind: Cluster
name: resource-version-too-large-loop
kubernetesVersion: '1.30'
nodes: 6
apiServers: { count: 2 }
etcd:
  flags: { experimental-watch-progress-notify-interval: 5s }
resources:
  csidrivers: { objects: 2 }
clients:
  - name: agent
    replicas: per-node
    profile:
      informer:
        silenceTimeout: 20s # drops an idle connection, so the next may reach the other apiserver
        reactions:
          - { places: [list], faults: [version-too-large], action: relist-unset }
          - { places: [watch, stream], faults: [reset, refused], action: relist, wait: 1s }
          - { places: [stream], faults: [silence], action: relist }
    informers: [{ resource: csidrivers }]
