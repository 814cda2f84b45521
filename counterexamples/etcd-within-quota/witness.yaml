# Two million custom objects do not fit in core etcd.
apiVersion: stampede/v1
kind: Cluster
name: etcd-within-quota
kubernetesVersion: '1.34'
nodes: 3
resources:
  devices.iot.example.com: { objects: 2000000, objectSize: 2Ki, servedBy: crd }
commands: { except: [list-flood, event-storm] }
