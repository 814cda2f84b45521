# The rights that controller.mjs needs, for --as system:serviceaccount:default:labeler.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: labeler, namespace: default }
rules:
  - { apiGroups: [''], resources: [configmaps], verbs: [list, watch, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: labeler, namespace: default }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: labeler }
subjects:
  - { kind: ServiceAccount, name: labeler, namespace: default }
