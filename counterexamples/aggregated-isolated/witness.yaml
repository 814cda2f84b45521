# Requests that wait for a slow backend keep their seats, in a level that core requests share.
apiVersion: stampede/v1
kind: Cluster
name: aggregated-isolated
kubernetesVersion: '1.34'
nodes: 3
apiServers:
  count: 1
  flags: { max-requests-inflight: 40, max-mutating-requests-inflight: 20 }
resources:
  devices.iot.example.com: { objects: 100, servedBy: aggregated }
clients:
  - name: dashboard
    replicas: 60
    polls: [{ resource: devices.iot.example.com, interval: 2s }]
  - name: operator
    leaderElection: true
commands: { except: [list-flood, event-storm] }
