# A few hundred nodes with well-behaved clients. `--example` stands for this file.
apiVersion: stampede/v1
kind: Cluster
name: production
kubernetesVersion: '1.37'
nodes: 300
apiServers:
  count: 3
  cpu: 8
  memory: 32Gi
etcd:
  version: '3.6.5'
  flags:
    quota-backend-bytes: 8589934592
resources:
  pods: { objects: 9000, objectSize: 8Ki, writesPerSecond: 5 }
  events: { objectSize: 1Ki, createsPerSecond: 5 }
  certificates.pki.example.com: { objects: 3000, objectSize: 3Ki, writesPerSecond: 0.5 }
clients:
  - name: log-agent
    replicas: per-node
    user: system:serviceaccount:logging:agent
    informers:
      - { resource: pods, fieldSelector: 'spec.nodeName=$(NODE_NAME)' }
  - name: certificate-operator
    replicas: 2
    user: system:serviceaccount:pki:operator
    leaderElection: true
    qps: 20
    burst: 30
    informers:
      - { resource: certificates.pki.example.com, reconcile: { verb: patch, subresource: status } }
  - name: ci
    replicas: 20
    user: system:serviceaccount:ci-$(INDEX):runner
    polls:
      - { resource: pods, namespace: ci-$(INDEX), interval: 15s }
    writes:
      - { resource: pods, namespace: ci-$(INDEX), verb: update, interval: 1m }
  - name: admin
    user: kubernetes-super-admin
    groups: [system:masters]
    polls:
      - { resource: nodes, interval: 30s }
# Without this, a flood from any other service account can cost the operator its lease.
manifests:
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: { name: operator-leases }
    spec:
      matchingPrecedence: 250
      priorityLevelConfiguration: { name: leader-election }
      distinguisherMethod: { type: ByUser }
      rules:
        - subjects: [{ kind: ServiceAccount, serviceAccount: { namespace: pki, name: operator } }]
          resourceRules:
            - { verbs: ['*'], apiGroups: [coordination.k8s.io], resources: [leases], namespaces: [pki] }
