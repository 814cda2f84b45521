# From 1.35 client-go begins with a consistent streaming list.
apiVersion: stampede/v1
kind: Cluster
name: restarted-client-reads-the-past
kubernetesVersion: '1.35'
nodes: 4
apiServers: { count: 2 }
resources:
  pods: { writesPerSecond: 2 }
clients:
  - name: agent
    replicas: 10
    profile:
      informer:
        watchTimeout: { min: 3s, max: 10s }
        reactions: [{ places: [stream], faults: [closed], action: exit }]
      process: { restartDelay: 1s }
    informers: [{ resource: pods }, { resource: services }]
