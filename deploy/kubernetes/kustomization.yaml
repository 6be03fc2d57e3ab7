# Redis, PostgreSQL and the bucket are yours to bring: docs/operations.md says what the Secret holds.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: khichdi
images:
  - name: khichdi
    newName: khichdi  # where you pushed the image
    newTag: 0.1.0
resources:
  - bot.yaml
  - web.yaml
  - worker.yaml
  - scheduler.yaml
  - scaling.yaml  # needs KEDA and the Prometheus Operator
patches:
  - path: shared.yaml
    target: {labelSelector: app=khichdi, kind: Deployment|StatefulSet}
