apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: reinitialize-cache, resource: nodes, servers: all, extraFillSeconds: 9 }
cluster: { name: held-seats, kubernetesVersion: '1.30', nodes: 1000 }
