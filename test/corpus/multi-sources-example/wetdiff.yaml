# The folders are alternatives that generate the same names, so each is an instance.
argocdVersion: "3.5"
kubeVersion: "1.34"
instances:
  - name: apps
    namespace: argocd
    roots:
      - { path: example-apps }
  - name: per-region
    namespace: argocd
    roots:
      - { path: appsets/1-per-region }
  - name: list
    namespace: argocd
    roots:
      - { path: appsets/2-many-keys-list }
  - name: helm-repo
    namespace: argocd
    roots:
      - { path: appsets/3-with-helm-repo }
  - name: final
    namespace: argocd
    roots:
      - { path: appsets/4-final/all-my-envs-appset-with-version.yaml }
