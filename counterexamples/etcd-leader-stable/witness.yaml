# The WAL shares a slow disk with the data, so its syncs queue behind a burst of large writes.
apiVersion: stampede/v1
kind: Cluster
name: etcd-leader-stable
kubernetesVersion: '1.34'
nodes: 3
etcd:
  disk: { fsync: 5ms, throughput: 20M }
resources:
  configmaps: { objects: 200, objectSize: 256Ki }
commands: { only: [write-burst] }
