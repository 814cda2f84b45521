# The cache turns cold after the hook has passed.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: reinitialize-cache, resource: pods, servers: all, extraFillSeconds: 30 }]
cluster:
  name: refill-with-hook
  kubernetesVersion: '1.37'
  nodes: 1
  apiServers: { count: 1, flags: { feature-gates: WatchCacheInitializationPostStartHook=true } }
