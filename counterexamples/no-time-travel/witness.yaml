# Up to 1.34, client-go first lists at resourceVersion "0", which a cache that lags may answer.
apiVersion: stampede/v1
kind: Cluster
name: no-time-travel
kubernetesVersion: '1.34'
nodes: 6
resources:
  pods: { writesPerSecond: 10 }
commands: { only: [partition, restart-clients] }
