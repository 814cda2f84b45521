# From 1.31 it gets 429 and holds nothing.
apiVersion: stampede/v1
kind: Cluster
name: no-seat-starvation
kubernetesVersion: '1.31'
nodes: 40
apiServers:
  count: 1
  flags: { max-requests-inflight: 40, max-mutating-requests-inflight: 20 }
commands: { except: [list-flood, event-storm] }
