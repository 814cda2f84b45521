# The WAL has a disk of its own.
apiVersion: stampede/v1
kind: Cluster
name: etcd-leader-stable
kubernetesVersion: '1.34'
nodes: 3
etcd:
  disk: { fsync: 5ms, throughput: 20M }
  walDisk: { fsync: 1ms, throughput: 250M }
resources:
  configmaps: { objects: 200, objectSize: 256Ki }
commands: { only: [write-burst] }
