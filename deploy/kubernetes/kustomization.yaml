# The control plane. PostgreSQL, Redis and the edges are elsewhere. docs/containers.md says what to fill in.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: selvedge
labels:
  - pairs: { app.kubernetes.io/name: selvedge }
    includeSelectors: true
resources: [namespace.yaml, migrate.yaml, api.yaml, workers.yaml, network.yaml]
patches:
  - { path: every-pod.yaml, target: { kind: Deployment|Job } }
  - { path: after-migration.yaml, target: { kind: Deployment } }

images:
  - { name: selvedge, newName: registry.example.com/selvedge, newTag: 0.1.0 }
configMapGenerator:
  - name: settings
    literals:
      - SELVEDGE_URL=https://dash.example.com
      - SELVEDGE_PLATFORM_ZONE=edge.example.com
      # The ingress controller's addresses, whose X-Forwarded-For names the visitor.
      - FORWARDED_ALLOW_IPS=127.0.0.1
