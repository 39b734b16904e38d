replicas: 3
memory: 1Gi
gateway: https://gateway.example.com
