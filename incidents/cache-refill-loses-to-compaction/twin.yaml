# Objects are converted in parallel, which takes a cache that fills through a streaming list.
apiVersion: stampede/v1
kind: Cluster
name: cache-refill-loses-to-compaction
kubernetesVersion: '1.34'
nodes: 2
apiServers:
  count: 1
  flags:
    etcd-compaction-interval: 10s
    feature-gates: ConcurrentWatchObjectDecode=true,WatchListClient=true
resources:
  workloads.example.com: { objects: 2000, objectSize: 64Ki, conversionTime: 20ms }
