# 1.37 still sends a paged list with no selector to etcd while the cache warms, and that is the first list
# of client-go up to 1.34.
apiVersion: stampede/v1
kind: Cluster
name: older-clients
kubernetesVersion: '1.37'
nodes: 40
apiServers: { count: 1 }
resources:
  pods: { objects: 480 }
clients:
  - name: agent
    replicas: per-node
    profile: { extends: client-go, version: '1.33' }
    user: system:serviceaccount:monitoring:agent
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver, reinitialize-cache, restart-clients] }
