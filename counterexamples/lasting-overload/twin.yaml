# The agents back off, with jitter, until few enough ask at once.
apiVersion: stampede/v1
kind: Cluster
name: lasting-overload
kubernetesVersion: '1.30'
nodes: 10
apiServers: { count: 1, cpu: 16, memory: 256Gi }
etcd: { members: 1, cpu: 2, memory: 64Gi }
resources:
  pods: { objects: 10000 }
clients:
  - name: agent
    replicas: 400
    user: system:serviceaccount:network:agent
    profile:
      requests: { timeout: 5s }
      informer:
        firstList: { resourceVersion: '', limit: 0 }
        backoff: { first: 1s, max: 2m, jitter: 1 }
    informers: [{ resource: pods }]
commands: { only: [restart-clients] }
