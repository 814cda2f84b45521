# On 1.30 a watch keeps its seat while it waits for a warming cache.
apiVersion: stampede/v1
kind: Cluster
name: no-seat-starvation
kubernetesVersion: '1.30'
nodes: 40
apiServers:
  count: 1
  flags: { max-requests-inflight: 40, max-mutating-requests-inflight: 20 }
commands: { except: [list-flood, event-storm] }
