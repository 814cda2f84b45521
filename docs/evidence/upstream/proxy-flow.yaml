apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: slow-disk, store: core, fsyncMilliseconds: 500, seconds: 20 }
  - { type: write-burst, resource: nodes, writes: 2000, seconds: 1 }
cluster: { name: proxy-flow, kubernetesVersion: '1.37', nodes: 1000 }
