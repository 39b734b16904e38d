replicas: 3
memory: 512Mi
gateway: https://gateway.example.com
