# An informer that does not stream begins with a paged list, which a warming cache passes to etcd.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands:
  - { type: reinitialize-cache, resource: pods, servers: all, extraFillSeconds: 10 }
  - { type: restart-clients, client: agent }
cluster:
  name: agents-meet-a-refill
  kubernetesVersion: '1.37'
  nodes: 3
  apiServers: { count: 1 }
  resources: { pods: { objects: 3000 } }
  clients:
    - name: agent
      replicas: 30
      profile: { extends: client-go, version: '1.34' }
      informers: [{ resource: pods }]
