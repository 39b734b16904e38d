# Cluster names come from the list generators; their servers, labels and assignment are assumed.
argocdVersion: "3.5"
kubeVersion: "1.34"
settings: { kustomize.buildOptions: --enable-helm }
instances:
  - name: konflux-public-production
    namespace: konflux-public-production
    roots:
      - { path: argo-cd-apps/overlays/konflux-public-production }
    clusters:
      - name: stone-prd-rh01
        server: https://stone-prd-rh01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-prd-rh02
        server: https://kflux-prd-rh02.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-prd-rh03
        server: https://kflux-prd-rh03.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
  - name: production-downstream
    namespace: argocd
    roots:
      - { path: argo-cd-apps/overlays/production-downstream }
    clusters:
      - name: stone-prod-p01
        server: https://stone-prod-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: stone-prod-p02
        server: https://stone-prod-p02.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-ocp-p01
        server: https://kflux-ocp-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-rhel-p01
        server: https://kflux-rhel-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-osp-p01
        server: https://kflux-osp-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-fedora-01
        server: https://kflux-fedora-01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
  - name: konflux-public-staging
    namespace: konflux-public-staging
    roots:
      - { path: argo-cd-apps/overlays/konflux-public-staging }
    clusters:
      - name: stone-stg-rh01
        server: https://stone-stg-rh01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
  - name: staging-downstream
    namespace: argocd-staging
    roots:
      - { path: argo-cd-apps/overlays/staging-downstream }
    clusters:
      - name: stone-stage-p01
        server: https://stone-stage-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
  - name: rd-production
    namespace: argocd-infra-deployments
    roots:
      - { path: argo-cd-apps/overlays/rd-production }
    clusters:
      - name: stone-prd-rh01
        server: https://stone-prd-rh01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-prd-rh02
        server: https://kflux-prd-rh02.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-prd-rh03
        server: https://kflux-prd-rh03.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: stone-prod-p01
        server: https://stone-prod-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: stone-prod-p02
        server: https://stone-prod-p02.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-ocp-p01
        server: https://kflux-ocp-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-rhel-p01
        server: https://kflux-rhel-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-osp-p01
        server: https://kflux-osp-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-fedora-01
        server: https://kflux-fedora-01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: kflux-lw-p01
        server: https://kflux-lw-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
  - name: rd-staging
    namespace: argocd-infra-deployments
    roots:
      - { path: argo-cd-apps/overlays/rd-staging }
    clusters:
      - name: stone-stg-rh01
        server: https://stone-stg-rh01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: stone-stage-p01
        server: https://stone-stage-p01.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
      - name: lightwell-dev
        server: https://lightwell-dev.example.com
        labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
