apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: reinitialize-cache, resource: pods, servers: all, extraFillSeconds: 10 }
  - { type: restart-clients, client: kubelet }
cluster: { name: cold-lists, kubernetesVersion: '1.30', nodes: 100 }
