# Every write waits for a disk that has all but stalled.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: slow-disk, store: core, fsyncMilliseconds: 5000, seconds: 60 }]
cluster: { name: slow-disk, kubernetesVersion: '1.37', nodes: 10 }
