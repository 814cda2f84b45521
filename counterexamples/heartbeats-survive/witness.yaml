# On 1.30 every consistent list reads etcd, and a flood of them leaves it no time for leases.
apiVersion: stampede/v1
kind: Cluster
name: heartbeats-survive
kubernetesVersion: '1.30'
nodes: 20
apiServers: { cpu: 32, memory: 256Gi }
etcd: { cpu: 2, memory: 8Gi }
resources:
  pods: { objects: 30000 }
commands: { only: [list-flood] }
