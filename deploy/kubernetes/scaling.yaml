apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: khichdi}
spec:
  selector:
    matchLabels: {app: khichdi}
  endpoints:
    - port: http
      interval: 15s
      authorization:
        credentials: {name: khichdi-token, key: token}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker}
spec:
  scaleTargetRef: {name: worker}
  # With no worker, bots hold their jobs back, and the queue would look empty.
  minReplicaCount: 1
  maxReplicaCount: 20
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: sum(max by (lane) (avg_over_time(khichdi_queue_jobs[1m])))
        threshold: "500"  # about a second's work for a worker
