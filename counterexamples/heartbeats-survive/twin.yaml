# From 1.31 the cache serves those lists.
apiVersion: stampede/v1
kind: Cluster
name: heartbeats-survive
kubernetesVersion: '1.31'
nodes: 20
apiServers: { cpu: 32, memory: 256Gi }
etcd: { cpu: 2, memory: 8Gi }
resources:
  pods: { objects: 30000 }
commands: { only: [list-flood] }
