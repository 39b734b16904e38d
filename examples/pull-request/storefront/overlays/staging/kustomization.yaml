resources:
  - ../../base
  - autoscaler.yaml
replicas:
  - name: storefront
    count: 2
