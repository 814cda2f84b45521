# The disks are fine, and the heartbeats are lost on the way.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: packet-loss, percent: 60, seconds: 120 }]
cluster:
  name: packet-loss-with-tuning
  kubernetesVersion: '1.37'
  nodes: 1
  etcd:
    walDisk: { fsync: 500us, throughput: 1G }
    flags: { heartbeat-interval: 250, election-timeout: 1250 }
