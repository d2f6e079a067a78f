apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: dashboard
spec:
  tls:
    - { hosts: [dash.example.com], secretName: dashboard-tls }
  rules:
    - host: dash.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: api, port: { name: http } } } }
---
# Only the API's port takes connections. Workers open their own, to the edges too.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-the-api
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: selvedge }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8000 }]
