# Whether readiness waits for the caches is left to the release.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - type: restart-apiserver
    servers: all
    graceful: false
    downSeconds: 1
    extraFillSeconds: 10
    bySize: true
cluster:
  name: restart-with-default-gates
  kubernetesVersion: '1.37'
  nodes: 1
  apiServers: { count: 1 }
  # None of the server's own informers waits for these.
  resources: { configmaps: { objects: 2500 } }
