argocdVersion: "3.5"
kubeVersion: "1.34"
instances:
  - name: demo
    namespace: argocd
    roots:
      - { path: root-argocd-app.yml }
      - { path: appsets }
