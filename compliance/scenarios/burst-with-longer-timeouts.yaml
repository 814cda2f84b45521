# The WAL queues behind the data disk's backlog.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: write-burst, resource: configmaps, writes: 300, seconds: 1 }]
cluster:
  name: burst-with-longer-timeouts
  kubernetesVersion: '1.37'
  nodes: 1
  etcd:
    disk: { fsync: 5ms, throughput: 20M }
    flags: { heartbeat-interval: 250, election-timeout: 1250 }
  resources: { configmaps: { objects: 200, objectSize: 256Ki } }
