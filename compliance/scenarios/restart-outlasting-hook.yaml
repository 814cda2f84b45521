# The fill takes longer than the minute for which the hook waits.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - type: restart-apiserver
    servers: all
    graceful: false
    downSeconds: 1
    extraFillSeconds: 70
    bySize: true
cluster:
  name: restart-outlasting-hook
  kubernetesVersion: '1.37'
  nodes: 1
  apiServers: { count: 1, flags: { feature-gates: WatchCacheInitializationPostStartHook=true } }
  # None of the server's own informers waits for these.
  resources: { configmaps: { objects: 17500 } }
