# Applications follow the branches release and stage; work lands on main.
argocdVersion: "3.5"
kubeVersion: "1.34"
instances:
  - name: gcp
    namespace: argocd
    roots:
      - { path: argocd-config/overlays/gcp }
  - name: neco-dev
    namespace: argocd
    roots:
      - { path: argocd-config/overlays/neco-dev }
  - name: osaka0
    namespace: argocd
    roots:
      - { path: argocd-config/overlays/osaka0 }
  - name: stage0
    namespace: argocd
    roots:
      - { path: argocd-config/overlays/stage0 }
  - name: tokyo0
    namespace: argocd
    roots:
      - { path: argocd-config/overlays/tokyo0 }
