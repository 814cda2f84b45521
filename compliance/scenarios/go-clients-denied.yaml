# A 403 carries no Retry-After, so each client chooses its own waits.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: deny, client: client-go, resource: pods, seconds: 120 }
  - { type: deny, client: controller-runtime, resource: pods, seconds: 120 }
  - { type: restart-clients, client: client-go }
  - { type: restart-clients, client: controller-runtime }
cluster:
  name: go-clients-denied
  kubernetesVersion: '1.37'
  nodes: 1
  # Stricter than the defaults, which allow what does no harm: a claim is held to its words.
  budgets: { convergeWithin: 1m, flatWaits: 3, synchronizedShare: 0.5 }
  clients:
    - name: client-go
      profile: client-go
      replicas: 6
      informers: [{ resource: pods }]
    - name: controller-runtime
      profile: controller-runtime
      replicas: 6
      informers: [{ resource: pods }]
  commands: { only: [deny, missing-resource, restart-clients] }
