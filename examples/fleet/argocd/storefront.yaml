# Kustomize: an Application for each overlay.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: storefront
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git:
        repoURL: https://github.com/example/fleet.git
        revision: HEAD
        directories:
          - path: storefront/overlays/*
  template:
    metadata:
      name: "storefront-{{ .path.basename }}"
    spec:
      project: shop
      source:
        repoURL: https://github.com/example/fleet.git
        targetRevision: HEAD
        path: "{{ .path.path }}"
      destination:
        name: "{{ .path.basename }}"
        namespace: shop
      syncPolicy:
        automated:
          prune: true
