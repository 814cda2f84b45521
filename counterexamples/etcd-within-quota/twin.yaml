# An aggregated API server keeps them in a store of its own.
apiVersion: stampede/v1
kind: Cluster
name: etcd-within-quota
kubernetesVersion: '1.34'
nodes: 3
resources:
  devices.iot.example.com: { objects: 2000000, objectSize: 2Ki, servedBy: aggregated }
commands: { except: [list-flood, event-storm] }
