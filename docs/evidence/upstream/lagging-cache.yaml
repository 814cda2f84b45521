apiVersion: stampede/v1
kind: Scenario
seed: 2
commands:
  - { type: restart-apiserver, servers: all, graceful: false, downSeconds: 10, extraFillSeconds: 0 }
  - { type: wait, seconds: 25 }
  - { type: packet-loss, percent: 30, seconds: 60 }
  - { type: list-flood, listsPerSecond: 30, seconds: 60 }
cluster: { name: lagging-cache, kubernetesVersion: '1.37', nodes: 100 }
