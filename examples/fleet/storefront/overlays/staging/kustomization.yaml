resources:
  - ../../base
replicas:
  - name: storefront
    count: 2
