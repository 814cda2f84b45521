title: Kyverno
version: 1.19.0
repository: kyverno/kyverno
sources:
  - cmd/kyverno/main.go
  - cmd/reports-controller/main.go
  - cmd/background-controller/main.go
  - cmd/internal/flag.go
  - pkg/leaderelection/leaderelection.go
  - pkg/controllers/webhook/controller.go
  - pkg/controllers/report/aggregate/controller.go
  - pkg/controllers/report/resource/controller.go
  - pkg/engine/context/resolvers/utils.go
  - api/kyverno/v1/spec_types.go
  - charts/kyverno/values.yaml
leftOut: [its cleanup controller and its hourly scan]
manifests:
  # Kyverno writes this from its policies. The rules are an estimate: policies for pods and what makes them.
  - kind: ValidatingWebhookConfiguration
    metadata: { name: kyverno-resource-validating-webhook-cfg }
    webhooks:
      - name: validate.kyverno.svc-fail
        clientConfig: { service: { namespace: kyverno, name: kyverno-svc } }
        failurePolicy: Fail
        timeoutSeconds: 10
        rules:
          - operations: [CREATE, UPDATE, DELETE, CONNECT]
            apiGroups: ['', apps, batch]
            resources: [pods, deployments, replicasets, statefulsets, daemonsets, jobs, cronjobs]
        namespaceSelector:
          matchExpressions:
            - { key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kyverno] }
resources:
  # Every count, size and rate is an estimate. There is a report for each object that a policy matches.
  policyreports.wgpolicyk8s.io:
    objects: { per: pods }
    writesPerSecond: { per: podWrites, times: 0.33 }
  ephemeralreports.reports.kyverno.io: {}
  clusterpolicies.kyverno.io: { objects: 20, objectSize: 8Ki, scope: Cluster }
  policies.kyverno.io: { objects: 0 }
  updaterequests.kyverno.io: { objects: 0 }
clients:
  # It listens only once its informers have synced, and a leader that loses its lease exits.
  - name: kyverno-admission-controller
    recognizedBy: { image: 'kyverno[/-]kyverno', program: '^kyverno$' }
    user: system:serviceaccount:kyverno:kyverno-admission-controller
    serves: kyverno/kyverno-svc
    leaderElection: true
    qps: 100
    burst: 200
    profile:
      leaderElection: { leaseDuration: 12s, release: none, standbyWatches: true }
    informers:
      - namespaces
      - rolebindings
      - clusterrolebindings
      - clusterpolicies.kyverno.io
      - policies.kyverno.io
      - updaterequests.kyverno.io
      - { resource: configmaps, labelSelector: cache.kyverno.io/enabled, matches: 0% }
      - { resource: secrets, namespace: kyverno, fieldSelector: metadata.name=kyverno-tls-pair }
      - { resource: deployments, namespace: kyverno }
  - name: kyverno-background-controller
    recognizedBy: { image: 'kyverno[/-]background-controller', program: '^background-controller$' }
    user: system:serviceaccount:kyverno:kyverno-background-controller
    leaderElection: true
    qps: 100
    burst: 200
    profile: &leader
      leaderElection: { leaseDuration: 12s, release: none }
    informers: [namespaces, clusterpolicies.kyverno.io, policies.kyverno.io, updaterequests.kyverno.io]
  - name: kyverno-reports-controller
    recognizedBy: { image: 'kyverno[/-]reports-controller', program: '^reports-controller$' }
    user: system:serviceaccount:kyverno:kyverno-reports-controller
    leaderElection: true
    qps: 100
    burst: 200
    profile: *leader
    informers:
      - namespaces
      - clusterpolicies.kyverno.io
      - policies.kyverno.io
      - policyreports.wgpolicyk8s.io # Of reports it takes only the metadata, and is charged for whole objects.
      - ephemeralreports.reports.kyverno.io
      # What its policies match. It has a loop of its own for these, for which an informer is an estimate.
      - pods
      - deployments
      - replicasets
