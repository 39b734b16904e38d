argocdVersion: "3.5"
kubeVersion: "1.34"
settings: { kustomize.buildOptions: --enable-helm }
instances:
  - name: kurumi
    namespace: argocd
    roots:
      - { path: k8s/_argocd/clusters/kurumi/base.yaml }
  - name: biscuit
    namespace: argocd
    roots:
      - { path: k8s/_argocd/clusters/biscuit/base.yaml }
