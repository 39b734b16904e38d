argocdVersion: "3.5"
kubeVersion: "1.34"
instances:
  - name: base
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-base.yaml]
  - name: ccin2p3
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-ccin2p3.yaml]
  - name: idfdemo
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-idfdemo.yaml]
  - name: idfdev
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-idfdev.yaml]
  - name: idfint
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-idfint.yaml]
  - name: idfprod
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-idfprod.yaml]
  - name: minikube
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-minikube.yaml]
  - name: roundtable-dev
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-roundtable-dev.yaml]
  - name: roundtable-prod
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-roundtable-prod.yaml]
  - name: summit
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-summit.yaml]
  - name: tacc-spherex-dev
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-tacc-spherex-dev.yaml]
  - name: tacc-spherex
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-tacc-spherex.yaml]
  - name: tucson-teststand
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-tucson-teststand.yaml]
  - name: ukidacdev
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-ukidacdev.yaml]
  - name: ukidacprod
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-ukidacprod.yaml]
  - name: usdf-cm-dev
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-usdf-cm-dev.yaml]
  - name: usdf-cm
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-usdf-cm.yaml]
  - name: usdf-rapid-analysis
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-usdf-rapid-analysis.yaml]
  - name: usdf-tel-rsp
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-usdf-tel-rsp.yaml]
  - name: usdfdev-prompt-processing
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-usdfdev-prompt-processing.yaml]
  - name: usdfdev
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-usdfdev.yaml]
  - name: usdfint
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-usdfint.yaml]
  - name: usdfprod-prompt-processing
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-usdfprod-prompt-processing.yaml]
  - name: usdfprod
    namespace: argocd
    roots:
      - path: environments
        helm:
          releaseName: science-platform
          valueFiles: [values-usdfprod.yaml]
