# A patch: a new pod waits until the database has its release's tables. Meanwhile the old pods go on.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      initContainers:
        - name: migrated
          image: selvedge
          command: [sh, -c, "until selvedge manage migrate --check; do sleep 2; done"]
          envFrom:
            - configMapRef: { name: settings }
            - secretRef: { name: secrets }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 512Mi }
