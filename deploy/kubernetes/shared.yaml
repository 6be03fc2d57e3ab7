# What every role's pod has. Its data folder holds only what can be fetched or made again.
apiVersion: apps/v1
kind: Deployment
metadata: {name: every-role}
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # A Service named khichdi would otherwise set KHICHDI_PORT.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: khichdi
          envFrom: [{secretRef: {name: khichdi}}]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
