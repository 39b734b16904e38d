memory: 128Mi
