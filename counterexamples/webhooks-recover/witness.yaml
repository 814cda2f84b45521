# Only the leader answers the webhook, and the webhook guards the leader's lease. Once that is lost, no one can take it.
apiVersion: stampede/v1
kind: Cluster
name: webhooks-recover
kubernetesVersion: '1.34'
nodes: 3
apiServers: { count: 1 }
manifests:
  - kind: ValidatingWebhookConfiguration
    metadata: { name: policy }
    webhooks:
      - name: policy.example.com
        clientConfig: { service: { namespace: policy, name: policy } }
        rules: [{ operations: ['*'], apiGroups: ['*'], resources: ['*'] }]
        namespaceSelector:
          matchExpressions:
            - { key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kube-node-lease] }
clients:
  - name: policy
    user: system:serviceaccount:policy:policy
    leaderElection: true
    serves: policy/policy
    readyOnce: leading
commands: { only: [restart-clients] }
resources:
  pods: { writesPerSecond: 1 }
