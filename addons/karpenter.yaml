title: Karpenter
version: 1.14.1
repository: kubernetes-sigs/karpenter
sources: [pkg/operator/operator.go, pkg/operator/options/options.go, pkg/controllers]
leftOut: [the nodes that it starts and drains]
resources:
  # Every count and size is an estimate.
  nodeclaims.karpenter.sh: { objects: { per: nodes }, scope: Cluster }
  nodepools.karpenter.sh: { objects: 5, scope: Cluster }
clients:
  - name: karpenter
    recognizedBy: { image: 'karpenter[/-]controller', program: '^karpenter$' }
    replicas: 2 # An estimate.
    user: system:serviceaccount:kube-system:karpenter
    leaderElection: true
    qps: 200
    burst: 300
    profile: controller-runtime
    informers:
      - pods
      - nodes
      - daemonsets
      - volumeattachments
      - nodeclaims.karpenter.sh
      - nodepools.karpenter.sh
      # An estimate: these are cached when they are first read.
      - { resource: '*', among: [poddisruptionbudgets, persistentvolumes, persistentvolumeclaims, csinodes] }
