# Half an hour of errors that no retry can mend.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: deny, client: client-go, resource: pods, seconds: 1800 }
  - { type: restart-clients, client: client-go }
  - { type: missing-resource, client: controller-runtime, resource: pods, seconds: 1800 }
cluster:
  name: go-clients-denied-for-good
  kubernetesVersion: '1.37'
  nodes: 1
  clients:
    - name: client-go
      profile: client-go
      replicas: 1
      informers: [{ resource: pods }]
    - name: controller-runtime
      profile: controller-runtime
      replicas: 1
      informers: [{ resource: pods }]
