# Watches that wait for a cache would soon hold every seat of their level.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - type: restart-apiserver
    servers: all
    graceful: false
    downSeconds: 1
    extraFillSeconds: 75
cluster:
  name: few-seats-and-slow-fills
  kubernetesVersion: '1.37'
  nodes: 20
  apiServers: { count: 1, flags: { max-requests-inflight: 40, max-mutating-requests-inflight: 20 } }
  commands: { only: [restart-apiserver, reinitialize-cache, restart-clients, drop-watches] }
