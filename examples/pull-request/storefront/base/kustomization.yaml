resources:
  - deployment.yaml
  - service.yaml
images:
  - name: registry.example.com/storefront
    newTag: 2.4.0
