# The data disk falls behind, but the WAL does not queue behind it.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: write-burst, resource: configmaps, writes: 300, seconds: 1 }]
cluster:
  name: burst-with-wal-disk
  kubernetesVersion: '1.37'
  nodes: 1
  etcd: { disk: { fsync: 5ms, throughput: 20M }, walDisk: { fsync: 500us, throughput: 1G } }
  resources: { configmaps: { objects: 200, objectSize: 256Ki } }
