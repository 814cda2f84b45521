# The hook waits for built-in resources alone.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - type: restart-apiserver
    servers: all
    graceful: false
    downSeconds: 1
    extraFillSeconds: 0
cluster:
  name: restart-with-large-crd
  kubernetesVersion: '1.37'
  nodes: 1
  apiServers: { count: 1, flags: { feature-gates: WatchCacheInitializationPostStartHook=true } }
  resources: { widgets.example.com: { objects: 50000, objectSize: 2Ki, servedBy: crd } }
  clients: [{ name: operator, informers: [{ resource: widgets.example.com }] }]
