# One shard for each pod. Keep KHICHDI_SHARD_COUNT equal to the replicas, and stop all pods to change them.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: bot
  labels: {app: khichdi}
spec:
  replicas: 2
  serviceName: bot
  selector:
    matchLabels: {app: khichdi, role: bot}
  template:
    metadata:
      labels: {app: khichdi, role: bot}
    spec:
      containers:
        - name: khichdi
          image: khichdi
          args: [bot]
          env:
            - {name: KHICHDI_SHARD_COUNT, value: "2"}
            - name: KHICHDI_SHARD_IDS
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          startupProbe:
            exec: {command: [test, -e, /data/bot.alive]}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            exec: {command: [sh, -c, "find /data/bot.alive -mmin -10 | grep -q ."]}
            periodSeconds: 30
