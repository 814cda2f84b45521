# On 1.30 a warming cache passes lists to etcd, where each kubelet's costs a scan of every pod.
apiVersion: stampede/v1
kind: Cluster
name: bounded-etcd-load
kubernetesVersion: '1.30'
nodes: 40
apiServers: { count: 1 }
resources:
  pods: { objects: 480 }
commands: { only: [reinitialize-cache, restart-clients] }
