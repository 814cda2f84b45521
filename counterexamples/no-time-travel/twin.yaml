# From 1.35 it begins with a consistent streaming list.
apiVersion: stampede/v1
kind: Cluster
name: no-time-travel
kubernetesVersion: '1.35'
nodes: 6
resources:
  pods: { writesPerSecond: 10 }
commands: { only: [partition, restart-clients] }
