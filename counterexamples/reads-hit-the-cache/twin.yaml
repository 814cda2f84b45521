# A newer etcd lets the cache serve them.
apiVersion: stampede/v1
kind: Cluster
name: reads-hit-the-cache
kubernetesVersion: '1.34'
nodes: 3
etcd: { version: '3.5.21' }
resources:
  pods: { objects: 1000 }
clients:
  - name: ci
    replicas: 4
    floods: true
    polls: [{ resource: pods, interval: 1m }]
