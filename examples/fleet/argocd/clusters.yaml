apiVersion: v1
kind: Secret
metadata:
  name: cluster-development
  namespace: argocd
  labels:
    argocd.argoproj.io/secret-type: cluster
    env: development
stringData:
  name: development
  server: https://development.example.com
---
apiVersion: v1
kind: Secret
metadata:
  name: cluster-staging
  namespace: argocd
  labels:
    argocd.argoproj.io/secret-type: cluster
    env: staging
stringData:
  name: staging
  server: https://staging.example.com
---
apiVersion: v1
kind: Secret
metadata:
  name: cluster-production
  namespace: argocd
  labels:
    argocd.argoproj.io/secret-type: cluster
    env: production
stringData:
  name: production
  server: https://production.example.com
