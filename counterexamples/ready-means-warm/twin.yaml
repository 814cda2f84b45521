# The readiness hook waits for them, and for longer than its default of 60 s.
apiVersion: stampede/v1
kind: Cluster
name: ready-means-warm
kubernetesVersion: '1.34'
nodes: 3
resources:
  pods: { objects: 1000 }
apiServers:
  count: 3
  flags:
    feature-gates: WatchCacheInitializationPostStartHook=true
    storage-initialization-timeout: 2m
commands: { except: [list-flood, event-storm] }
