apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: restart-apiserver, servers: all, graceful: false, downSeconds: 1, extraFillSeconds: 20 }
cluster: { name: cold-services, kubernetesVersion: '1.34', nodes: 10 }
