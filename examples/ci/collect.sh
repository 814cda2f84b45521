#!/bin/sh
# Saves the result of each finished pod of job.yaml under shards/, for `npx kube-stampede report shards/*`.
# It uses kubectl's current context; any arguments, such as --namespace, are passed on.
set -eu

# Results of an earlier search must not be merged with these, so the folder has to be new.
mkdir shards
pods=$(kubectl "$@" get pods --selector batch.kubernetes.io/job-name=stampede \
  --field-selector status.phase=Succeeded --output name)
for pod in $pods; do
  mkdir "shards/${pod#pod/}"
  kubectl "$@" logs "$pod" > "shards/${pod#pod/}/result.json"
done
