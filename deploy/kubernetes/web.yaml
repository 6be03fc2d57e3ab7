apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: khichdi}
spec:
  replicas: 1
  selector:
    matchLabels: {app: khichdi, role: web}
  template:
    metadata:
      labels: {app: khichdi, role: web}
    spec:
      containers:
        - name: khichdi
          image: khichdi
          args: [web]
          ports: [{name: http, containerPort: 8420}]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 512Mi}
          # Not /healthz: the dashboard and /metrics are most wanted when no worker is ready.
          readinessProbe:
            httpGet: {path: /login, port: http}
          livenessProbe:
            httpGet: {path: /login, port: http}
            initialDelaySeconds: 30
            timeoutSeconds: 5
---
apiVersion: v1
kind: Service
metadata:
  name: web
  labels: {app: khichdi}
spec:
  selector: {app: khichdi, role: web}
  ports: [{name: http, port: 80, targetPort: http}]
