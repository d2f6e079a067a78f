# A patch: what the container `main` and its pod have in every workload.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      volumes:
        - { name: tmp, emptyDir: { sizeLimit: 1Gi } }
      containers:
        - name: main
          image: selvedge
          envFrom:
            - configMapRef: { name: settings }
            - secretRef: { name: secrets }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            requests: { cpu: 250m, memory: 384Mi }
            limits: { memory: 2Gi }
