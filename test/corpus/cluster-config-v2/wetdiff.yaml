# The clusters are assumed.
argocdVersion: "3.5"
kubeVersion: "1.34"
settings: { kustomize.buildOptions: --enable-helm }
instances:
  - name: hub
    namespace: argocd
    roots:
      - { path: bootstrap/base }
    clusters:
      - name: hub-prod-local
        server: https://kubernetes.default.svc
        labels: { app.kubernetes.io/name: hub-prod-local, env: prod, region: local, type: hub }
        annotations:
          {
            targetRevision: main,
            baseDomain: example.com,
            subdomain: hub,
            clusterID: hub-prod-local,
            infrastructureID: hub-prod-local-1,
          }
      - name: workload-prod-local
        server: https://workload-prod-local.example.com
        labels: { app.kubernetes.io/name: workload-prod-local, env: prod, region: local, type: workload }
        annotations:
          {
            targetRevision: main,
            baseDomain: example.com,
            subdomain: workload,
            clusterID: workload-prod-local,
            infrastructureID: workload-prod-local-1,
          }
