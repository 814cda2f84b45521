# From 1.31 a warming cache answers those lists with 429.
apiVersion: stampede/v1
kind: Cluster
name: bounded-etcd-load
kubernetesVersion: '1.31'
nodes: 40
apiServers: { count: 1 }
resources:
  pods: { objects: 480 }
commands: { only: [reinitialize-cache, restart-clients] }
