title: Argo CD
version: 3.5.1
repository: argoproj/argo-cd
sources:
  - gitops-engine/pkg/cache/cluster.go
  - controller/cache/cache.go
  - util/settings/resources_filter.go
  - manifests/base/config/argocd-cm.yaml
  - pkg/apis/application/v1alpha1/cluster_constants.go
  - cmd/argocd-application-controller/commands/argocd_application_controller.go
leftOut: ['its API server, and its limit of 50 lists at once']
resources:
  # Estimates. Each application is refreshed every 2 to 3 minutes.
  applications.argoproj.io:
    objects: { per: pods, times: 0.02, least: 10 }
    objectSize: 30Ki
    writesPerSecond: { per: pods, times: 0.00013 }
clients:
  - name: argocd-application-controller
    recognizedBy:
      image: argocd
      args: argocd-application-controller
      program: '^argocd-application-controller$'
    user: system:serviceaccount:argocd:argocd-application-controller
    qps: 50
    burst: 100
    profile:
      informer:
        start: list
        firstList: { resourceVersion: '', limit: 500 }
        relist: { resourceVersion: '', limit: 500 }
        relistInterval: 10m
        reactions:
          # An estimate: it stops, and starts again when it sees the CRD.
          - { faults: [404], action: relist, wait: backoff }
          - { places: [list], action: retry, wait: 1s }
          - { faults: [410], action: relist, wait: 1s }
          - { action: resume, wait: 1s }
    informers:
      - deployments
      - replicasets
      - configmaps
      - secrets
      - resource: '*'
        except:
          - events
          - leases
          - endpoints
          - endpointslices
          - certificatesigningrequests
          - certificaterequests.cert-manager.io
          - ciliumidentities.cilium.io
          - ciliumendpoints.cilium.io
          - ciliumendpointslices.cilium.io
          - policyreports.wgpolicyk8s.io
          - clusterpolicyreports.wgpolicyk8s.io
          - ephemeralreports.reports.kyverno.io
          - clusterephemeralreports.reports.kyverno.io
          - updaterequests.kyverno.io
