# From 1.31 a cold cache answers a list with a selector with 429.
apiVersion: stampede/v1
kind: Cluster
name: cold-cache-lists-reach-etcd
kubernetesVersion: '1.31'
nodes: 40
apiServers: { count: 1 }
accepted:
  - {
      property: bounded-etcd-load,
      client: outsider,
      reason: Its consistent lists read etcd on 1.30 even when the cache is warm.,
    }
