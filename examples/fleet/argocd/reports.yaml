# Jsonnet: an Application for each element, synced by hand.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: reports
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - list:
        elements:
          - env: development
          - env: staging
          - env: production
  template:
    metadata:
      name: "reports-{{ .env }}"
    spec:
      project: shop
      source:
        repoURL: https://github.com/example/fleet.git
        targetRevision: HEAD
        path: reports
        directory:
          jsonnet:
            tlas:
              - { name: env, value: "{{ .env }}" }
      destination:
        name: "{{ .env }}"
        namespace: shop
