# An agent on every node lists every pod, and the server builds each answer in memory.
apiVersion: stampede/v1
kind: Cluster
name: servers-stay-up
kubernetesVersion: '1.31'
nodes: 60
apiServers: { count: 1, memory: 3Gi }
resources:
  pods: { objects: 6000, objectSize: 16Ki }
clients:
  - name: agent
    replicas: per-node
    user: system:serviceaccount:monitoring:agent
    informers: [{ resource: pods }]
commands: { only: [restart-clients, drop-watches, add-nodes] }
