apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: partition, server: 2, seconds: 5 }
  - { type: wait, seconds: 2 }
  - { type: delete, resource: services, objects: 9 }
  - { type: wait, seconds: 0.5 }
  - { type: restart-clients, client: kubelet }
cluster: { name: stale-list, kubernetesVersion: '1.34', nodes: 100 }
