# The apiserver is killed while the replicas read all pods for the first time.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: restart-clients, client: client-go }
  - { type: wait, seconds: 0.5 }
  - { type: restart-apiserver, servers: all, graceful: false, downSeconds: 1, extraFillSeconds: 0 }
cluster:
  name: go-clients-reset
  kubernetesVersion: '1.37'
  nodes: 1
  # Stricter than the defaults, which allow what does no harm: a claim is held to its words.
  budgets: { convergeWithin: 1m, synchronizedShare: 0.5 }
  apiServers: { count: 1, memory: 64Gi }
  resources: { pods: { objects: 20000 } }
  clients:
    - name: client-go
      profile: client-go
      replicas: 24
      informers: [{ resource: pods }]
