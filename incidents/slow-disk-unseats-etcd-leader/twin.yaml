# The log has a fast disk of its own.
apiVersion: stampede/v1
kind: Cluster
name: slow-disk-unseats-etcd-leader
kubernetesVersion: '1.34'
nodes: 2
apiServers: { count: 1 }
etcd:
  disk: { fsync: 20ms, throughput: 10M }
  walDisk: { fsync: 2ms, throughput: 250M }
resources:
  configmaps: { objects: 200, objectSize: 256Ki, writesPerSecond: 1 }
