# The agents' waits are spread over two minutes.
apiVersion: stampede/v1
kind: Cluster
name: second-wave
kubernetesVersion: '1.30'
nodes: 10
apiServers: { count: 1, cpu: 16, memory: 256Gi }
etcd: { members: 1, cpu: 4, memory: 64Gi }
resources:
  pods: { objects: 2000 }
clients:
  - name: agent
    replicas: 3000
    user: system:serviceaccount:network:agent
    profile:
      informer:
        relist: { resourceVersion: '', limit: 0 }
        reactions: [{ faults: [refused], action: relist, wait: backoff }]
        backoff: { first: 45s, max: 45s, jitter: 3 }
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver] }
