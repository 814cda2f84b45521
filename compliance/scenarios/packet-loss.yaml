# Requests and Raft heartbeats both wait for retransmissions.
apiVersion: stampede/v1
kind: Scenario
seed: 1
commands: [{ type: packet-loss, percent: 50, seconds: 60 }]
cluster: { name: packet-loss, kubernetesVersion: '1.37', nodes: 10 }
