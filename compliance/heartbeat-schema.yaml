# The FlowSchema of claim 14, as the claim gives it: with neither clusterScope nor namespaces.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: { name: protect-system-heartbeats }
spec:
  matchingPrecedence: 50
  priorityLevelConfiguration: { name: system }
  rules:
    - subjects: [{ kind: Group, group: { name: 'system:nodes' } }]
      resourceRules:
        - verbs: ['*']
          apiGroups: ['', coordination.k8s.io]
          resources: [nodes, nodes/status, leases]
