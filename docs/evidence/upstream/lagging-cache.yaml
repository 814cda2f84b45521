apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: reinitialize-cache, resource: pods, servers: all, extraFillSeconds: 0 }
  - { type: wait, seconds: 10 }
  - { type: packet-loss, percent: 30, seconds: 60 }
  - { type: list-flood, listsPerSecond: 30, seconds: 60 }
cluster: { name: lagging-cache, kubernetesVersion: '1.37', nodes: 100 }
