apiVersion: v1
kind: Namespace
metadata:
  name: selvedge
  labels:
    pod-security.kubernetes.io/enforce: restricted
