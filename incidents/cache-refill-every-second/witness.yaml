# A custom resource with a conversion webhook, and no client of its own.
apiVersion: stampede/v1
kind: Cluster
name: cache-refill-every-second
kubernetesVersion: '1.34'
nodes: 1
apiServers: { count: 1 }
resources:
  widgets.example.com: { objects: 2000, conversionTime: 1ms }
