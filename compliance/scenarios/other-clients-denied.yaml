# A 403 carries no Retry-After, so each client chooses its own waits.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: deny, client: kubernetes-client-node, resource: pods, seconds: 120 }
  - { type: deny, client: kubernetes-client-python, resource: pods, seconds: 120 }
  - { type: deny, client: kopf, resource: pods, seconds: 120 }
  - { type: restart-clients, client: kubernetes-client-node }
  - { type: restart-clients, client: kubernetes-client-python }
  - { type: restart-clients, client: kopf }
cluster:
  name: other-clients-denied
  kubernetesVersion: '1.37'
  nodes: 1
  # Stricter than the defaults, which allow what does no harm: a claim is held to its words.
  budgets: { convergeWithin: 1m, flatWaits: 3, synchronizedShare: 0.5 }
  clients:
    - name: kubernetes-client-node
      profile: kubernetes-client-node
      replicas: 6
      informers: [{ resource: pods }]
    - name: kubernetes-client-python
      profile: kubernetes-client-python
      replicas: 6
      informers: [{ resource: pods }]
    - { name: kopf, profile: kopf, replicas: 6, informers: [{ resource: pods }] }
