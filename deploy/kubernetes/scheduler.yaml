apiVersion: apps/v1
kind: Deployment
metadata:
  name: scheduler
  labels: {app: khichdi}
spec:
  replicas: 1
  selector:
    matchLabels: {app: khichdi, role: scheduler}
  template:
    metadata:
      labels: {app: khichdi, role: scheduler}
    spec:
      containers:
        - name: khichdi
          image: khichdi
          args: [scheduler]
          env:
            - {name: KHICHDI_THREADS, value: "2"}
          resources:
            requests: {cpu: 500m, memory: 1536Mi}
            limits: {memory: 2Gi}
          startupProbe:
            exec: {command: [test, -e, /data/scheduler.alive]}
            periodSeconds: 5
            failureThreshold: 24
          livenessProbe:
            exec: {command: [sh, -c, "find /data/scheduler.alive -mmin -2 | grep -q ."]}
            periodSeconds: 30
