# Before 1.35, readiness does not wait for the caches.
apiVersion: stampede/v1
kind: Cluster
name: ready-means-warm
kubernetesVersion: '1.34'
nodes: 3
resources:
  pods: { objects: 1000 }
apiServers:
  count: 3
commands: { except: [list-flood, event-storm] }
