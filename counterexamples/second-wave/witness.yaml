# Agents wait a fixed 45 s after any failure. The server is quiet after its restart, until they all list every
# pod at once, are refused, and keep asking.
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
        backoff: 45s
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver] }
