apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: list-flood, listsPerSecond: 30, seconds: 30 }
cluster: { name: consistent-lists, kubernetesVersion: '1.30', nodes: 100 }
