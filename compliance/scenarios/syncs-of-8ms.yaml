# A disk near the 10 ms that etcd's own guidance allows.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: write-burst, resource: pods, writes: 5000, seconds: 10 }]
cluster: { name: syncs-of-8ms, kubernetesVersion: '1.37', nodes: 10, etcd: { disk: { fsync: 8ms } } }
