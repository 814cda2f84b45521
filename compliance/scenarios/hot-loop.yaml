# A controller that tries again at once.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: deny, client: controller, resource: pods, seconds: 15 }
  - { type: restart-clients, client: controller }
cluster:
  name: hot-loop
  kubernetesVersion: '1.37'
  nodes: 1
  clients: [{ name: controller, profile: hot-loop, informers: [{ resource: pods }] }]
