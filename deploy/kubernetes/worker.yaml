# scaling.yaml sets the replicas. For a GPU, use the CUDA image and add `nvidia.com/gpu: 1` to the limits.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  labels: {app: khichdi}
spec:
  selector:
    matchLabels: {app: khichdi, role: worker}
  template:
    metadata:
      labels: {app: khichdi, role: worker}
    spec:
      containers:
        - name: khichdi
          image: khichdi
          args: [worker]
          env:
            - {name: KHICHDI_THREADS, value: "2"}
          resources:
            requests: {cpu: "2", memory: 384Mi}
            # Converting a model takes torch for a few seconds.
            limits: {memory: 1536Mi}
          startupProbe:
            exec: {command: [test, -e, /data/worker.alive]}
            periodSeconds: 5
            failureThreshold: 36
          livenessProbe:
            exec: {command: [sh, -c, "find /data/worker.alive -mmin -2 | grep -q ."]}
            periodSeconds: 30
