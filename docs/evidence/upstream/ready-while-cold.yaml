apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: restart-apiserver, servers: all, graceful: false, downSeconds: 10, extraFillSeconds: 10, bySize: true }
cluster: { name: ready-while-cold, kubernetesVersion: '1.34', nodes: 100 }
