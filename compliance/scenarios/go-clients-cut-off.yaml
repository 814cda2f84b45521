# Watches end cleanly, and later with a reset connection.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: wait, seconds: 5 }
  - { type: drop-watches, reset: false }
  - { type: wait, seconds: 10 }
  - { type: drop-watches, reset: true }
cluster:
  name: go-clients-cut-off
  kubernetesVersion: '1.37'
  nodes: 1
  clients:
    - name: client-go
      profile: client-go
      replicas: 2
      informers: [{ resource: pods }]
    - name: controller-runtime
      profile: controller-runtime
      replicas: 2
      informers: [{ resource: pods }]
  commands: { only: [drop-watches, write-burst] }
