title: kube-state-metrics
version: 2.20.0
repository: kubernetes/kube-state-metrics
sources:
  - pkg/options/resource.go
  - internal/store/builder.go
  - pkg/util/utils.go
  - pkg/app/server.go
  - examples/standard/deployment.yaml
leftOut: ['its liveness probe, which fails while the apiserver is away']
clients:
  - name: kube-state-metrics
    recognizedBy: { image: 'kube-state-metrics', program: '^kube-state-metrics$' }
    user: system:serviceaccount:kube-system:kube-state-metrics
    informers:
      - pods
      - nodes
      - services
      - endpointslices
      - leases
      - namespaces
      - configmaps
      - secrets
      - deployments
      - replicasets
      - resource: '*'
        among:
          - certificatesigningrequests
          - cronjobs
          - daemonsets
          - horizontalpodautoscalers
          - ingresses
          - jobs
          - limitranges
          - mutatingadmissionpolicies
          - mutatingadmissionpolicybindings
          - mutatingwebhookconfigurations
          - networkpolicies
          - persistentvolumeclaims
          - persistentvolumes
          - poddisruptionbudgets
          - replicationcontrollers
          - resourcequotas
          - statefulsets
          - storageclasses
          - validatingadmissionpolicies
          - validatingadmissionpolicybindings
          - validatingwebhookconfigurations
          - volumeattachments
