argocdVersion: "3.5"
kubeVersion: "1.34"
instances:
  - name: integration
    namespace: cluster-services
    roots:
      - path: charts/app-config
        helm:
          releaseName: app-config
          valueFiles: [values-integration.yaml]
  - name: staging
    namespace: cluster-services
    roots:
      - path: charts/app-config
        helm:
          releaseName: app-config
          valueFiles: [values-staging.yaml]
  - name: production
    namespace: cluster-services
    roots:
      - path: charts/app-config
        helm:
          releaseName: app-config
          valueFiles: [values-production.yaml]
