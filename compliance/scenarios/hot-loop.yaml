# Controllers that try again at once, on an apiserver with one core.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: wait, seconds: 2 }
  - { type: deny, client: controller, resource: pods, seconds: 20 }
  - { type: restart-clients, client: controller }
cluster:
  name: hot-loop
  kubernetesVersion: '1.37'
  nodes: 1
  apiServers: { count: 1, cpu: 1 }
  resources: { pods: { objects: 10 } }
  clients:
    - { name: controller, profile: hot-loop, replicas: 1500, informers: [{ resource: pods }] }
    - { name: bystander, polls: [{ resource: services, interval: 500ms }] }
