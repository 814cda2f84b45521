# Each kubelet lists its own pods. While the cache is cold, 1.30 passes those lists to etcd.
apiVersion: stampede/v1
kind: Cluster
name: cold-cache-lists-reach-etcd
kubernetesVersion: '1.30'
nodes: 40
apiServers: { count: 1 }
accepted:
  - {
      property: bounded-etcd-load,
      client: outsider,
      reason: Its consistent lists read etcd on 1.30 even when the cache is warm.,
    }
