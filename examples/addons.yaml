# 1,200 nodes with usual add-ons, whose clients, resources and webhooks follow from their names.
name: prod
kubernetesVersion: '1.33'
nodes: 1200
apiServers: { count: 3, memory: 32Gi, cpu: 16 }
addons: [cilium, vector, prometheus, kube-state-metrics, argo-cd, cert-manager, kyverno]
resources:
  pods: { objects: 35000, objectSize: 12Ki, writesPerSecond: 30 }
  secrets: { objects: 8000, objectSize: 8Ki }
  configmaps: { objects: 6000 }
  deployments: { objects: 4000 }
  replicasets: { objects: 20000 }
  services: { objects: 3000 }
  endpointslices: { objects: 3500, writesPerSecond: 5 }
  applications.argoproj.io: { objects: 800 }
  misc-*.example.com: { types: 54, objects: 50 }
clients:
  - { name: kyverno-admission-controller, replicas: 3 }
