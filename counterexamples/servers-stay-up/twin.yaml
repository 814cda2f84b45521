# Each agent asks only for the pods of its own node.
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
    informers: [{ resource: pods, fieldSelector: 'spec.nodeName=$(NODE_NAME)' }]
commands: { only: [restart-clients, drop-watches, add-nodes] }
