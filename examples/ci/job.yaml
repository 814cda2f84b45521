# One search, split over the pods of an Indexed Job. Each pod's log is its result.
#   kubectl create configmap stampede --from-file=cluster.yaml   # and any manifests that it names
#   kubectl apply -f job.yaml
#   kubectl wait --for=condition=complete job/stampede --timeout=2h
#   ./collect.sh && npx kube-stampede report shards/*
apiVersion: batch/v1
kind: Job
metadata:
  name: stampede
spec:
  completionMode: Indexed
  completions: 4 # the same as SHARDS
  parallelism: 4
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: stampede
          image: kube-stampede # built from the Dockerfile beside this, and pushed where the nodes can pull it
          workingDir: /scratch
          env:
            - { name: CLUSTER, value: /cluster/cluster.yaml }
            - { name: SHARDS, value: '4' }
            - { name: RUNS, value: '20000' }
            - { name: SEED, value: '1' }
            - name: WORKERS
              valueFrom:
                resourceFieldRef: { resource: requests.cpu }
          command:
            - sh
            - -c
            # A violation is a result, so only a pod with no result fails.
            - |
              kube-stampede check "$CLUSTER" --shard "$((JOB_COMPLETION_INDEX + 1))/$SHARDS" \
                --runs "$RUNS" --seed "$SEED" --workers "$WORKERS" > check.log 2>&1
              cat stampede-out/result.json || { cat check.log; exit 2; }
          resources:
            requests: { cpu: '2', memory: 3Gi }
            limits: { memory: 3Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cluster, mountPath: /cluster, readOnly: true }
            - { name: scratch, mountPath: /scratch }
      volumes:
        - { name: cluster, configMap: { name: stampede } }
        - { name: scratch, emptyDir: {} }
