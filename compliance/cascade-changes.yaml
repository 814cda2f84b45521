# The rows of the cascade. Each patch is merged into the cluster of scenarios/cascade.yaml.
# A list replaces the one that was there.
None: {}
Kubernetes 1.31: { kubernetesVersion: '1.31' }
Kubernetes 1.37: { kubernetesVersion: '1.37' }
Kubernetes 1.33 on etcd 3.5.12: { kubernetesVersion: '1.33', etcd: { version: 3.5.12 } }
Kubernetes 1.37 on etcd 3.5.12: { kubernetesVersion: '1.37', etcd: { version: 3.5.12 } }
The same, with lists priced by count, not size:
  kubernetesVersion: '1.37'
  etcd: { version: 3.5.12 }
  apiServers: { flags: { feature-gates: SizeBasedListCostEstimate=false } }
The dashboard lists at resourceVersion "0":
  clients:
    - name: dashboard
      replicas: 20
      floods: true
      polls: [{ resource: pods, interval: 10m, resourceVersion: '0' }]
A FlowSchema confines the dashboard:
  manifests:
    - apiVersion: flowcontrol.apiserver.k8s.io/v1
      metadata: { name: dashboard }
      kind: PriorityLevelConfiguration
      spec:
        type: Limited
        limited: { nominalConcurrencyShares: 2, borrowingLimitPercent: 0, limitResponse: { type: Reject } }
    - apiVersion: flowcontrol.apiserver.k8s.io/v1
      metadata: { name: dashboard }
      kind: FlowSchema
      spec:
        priorityLevelConfiguration: { name: dashboard }
        rules:
          - subjects: [{ kind: ServiceAccount, serviceAccount: { namespace: default, name: dashboard } }]
            resourceRules: [{ verbs: [list], apiGroups: [''], resources: [pods], clusterScope: true }]
Flow control off:
  apiServers: { flags: { enable-priority-and-fairness: false } }
Twice the seats:
  apiServers: { flags: { max-requests-inflight: 800, max-mutating-requests-inflight: 400 } }
A WAL disk: { etcd: { walDisk: { fsync: 500us, throughput: 1G } } }
An etcd for events:
  apiServers: { flags: { etcd-servers-overrides: '/events#https://etcd-events:2379' } }
etcd with 16 cores: { etcd: { cpu: 16 } }
etcd with 32Gi of memory: { etcd: { memory: 32Gi } }
apiservers with 16Gi of memory: { apiServers: { memory: 16Gi } }
