image: registry.example.com/payments:5.0.2
replicas: 1
memory: 256Mi
gateway: https://sandbox.gateway.example.com
