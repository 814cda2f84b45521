# From 1.35 client-go begins with a streaming list, which a warming cache answers with 429.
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
    profile: { extends: client-go, version: '1.35' }
    user: system:serviceaccount:monitoring:agent
    informers: [{ resource: pods }]
commands: { only: [restart-apiserver, reinitialize-cache, restart-clients] }
