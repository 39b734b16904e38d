# Helm: an Application for each cluster, with that environment's values.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: payments
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - clusters:
        selector:
          matchExpressions:
            - { key: env, operator: Exists }
  template:
    metadata:
      name: "payments-{{ .name }}"
    spec:
      project: shop
      source:
        repoURL: https://github.com/example/fleet.git
        targetRevision: HEAD
        path: payments
        helm:
          releaseName: payments
          valueFiles:
            - "values-{{ .metadata.labels.env }}.yaml"
      destination:
        server: "{{ .server }}"
        namespace: shop
      syncPolicy:
        automated:
          prune: true
