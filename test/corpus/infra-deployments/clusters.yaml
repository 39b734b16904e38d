# For discovery: only the clusters, which git does not hold.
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
  - name: stone-stg-rh01
    server: https://stone-stg-rh01.example.com
    labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
  - name: stone-stage-p01
    server: https://stone-stage-p01.example.com
    labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
  - name: kflux-lw-p01
    server: https://kflux-lw-p01.example.com
    labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
  - name: lightwell-dev
    server: https://lightwell-dev.example.com
    labels: { appstudio.redhat.com/member-cluster: "true", appstudio.redhat.com/cluster-type: tenant }
