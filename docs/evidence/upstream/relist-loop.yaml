apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: reinitialize-cache, resource: nodes, servers: all, extraFillSeconds: 9 }
  - { type: restart-clients, client: kube-scheduler }
cluster: { name: relist-loop, kubernetesVersion: '1.34', nodes: 1000 }
