# With an etcd before 3.5.13, every list with no resourceVersion reads etcd.
apiVersion: stampede/v1
kind: Cluster
name: reads-hit-the-cache
kubernetesVersion: '1.34'
nodes: 3
etcd: { version: '3.5.12' }
resources:
  pods: { objects: 1000 }
clients:
  - name: ci
    replicas: 4
    floods: true
    polls: [{ resource: pods, interval: 1m }]
