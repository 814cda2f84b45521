title: Flux
version: source-controller 1.9.1, kustomize-controller 1.9.4, helm-controller 1.6.3
repository: fluxcd
sources:
  - source-controller/main.go
  - kustomize-controller/main.go
  - kustomize-controller/internal/controller/kustomization_manager.go
  - helm-controller/main.go
  - pkg/runtime/client/client.go
  - pkg/runtime/leaderelection/leaderelection.go
leftOut: [the objects that it applies at each interval]
resources:
  # Every count and size is an estimate.
  gitrepositories.source.toolkit.fluxcd.io: { objects: 10 }
  ocirepositories.source.toolkit.fluxcd.io: { objects: 10 }
  helmrepositories.source.toolkit.fluxcd.io: { objects: 10 }
  buckets.source.toolkit.fluxcd.io: { objects: 0 }
  helmcharts.source.toolkit.fluxcd.io: { objects: { per: pods, times: 0.01, least: 10 } }
  helmreleases.helm.toolkit.fluxcd.io: { objects: { per: pods, times: 0.01, least: 10 }, objectSize: 8Ki }
  kustomizations.kustomize.toolkit.fluxcd.io:
    { objects: { per: pods, times: 0.01, least: 10 }, objectSize: 8Ki }
clients:
  - name: source-controller
    recognizedBy: { image: 'fluxcd[/-]source-controller', program: '^source-controller$' }
    user: system:serviceaccount:flux-system:source-controller
    leaderElection: true
    qps: -1 # Where flow control is on.
    profile: &flux
      extends: controller-runtime
      leaderElection: { leaseDuration: 35s, renewDeadline: 30s, retryPeriod: 5s }
    informers:
      - {
          resource: gitrepositories.source.toolkit.fluxcd.io,
          reconcile: &two { verb: patch, subresource: status, workers: 2 },
        }
      - { resource: helmcharts.source.toolkit.fluxcd.io, reconcile: *two }
      - ocirepositories.source.toolkit.fluxcd.io
      - helmrepositories.source.toolkit.fluxcd.io
      - buckets.source.toolkit.fluxcd.io
  - name: kustomize-controller
    recognizedBy: { image: 'fluxcd[/-]kustomize-controller', program: '^kustomize-controller$' }
    user: system:serviceaccount:flux-system:kustomize-controller
    leaderElection: true
    qps: -1
    profile: *flux
    informers:
      - {
          resource: kustomizations.kustomize.toolkit.fluxcd.io,
          reconcile: &four { verb: patch, subresource: status, workers: 4 },
        }
      - gitrepositories.source.toolkit.fluxcd.io
      - ocirepositories.source.toolkit.fluxcd.io
      - buckets.source.toolkit.fluxcd.io
      - configmaps # Of these two it takes only the metadata, and is charged for whole objects.
      - secrets
  - name: helm-controller
    recognizedBy: { image: 'fluxcd[/-]helm-controller', program: '^helm-controller$' }
    user: system:serviceaccount:flux-system:helm-controller
    leaderElection: true
    qps: -1
    profile: *flux
    informers:
      - { resource: helmreleases.helm.toolkit.fluxcd.io, reconcile: *four }
      - helmcharts.source.toolkit.fluxcd.io
      - ocirepositories.source.toolkit.fluxcd.io
      - configmaps
      - secrets
