# The same service at the full level. Each node needs deploy/seccomp/airlock.json in
# /var/lib/kubelet/seccomp/. No capability is added.
resources: [../landlock]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: airlock
      spec:
        template:
          spec:
            securityContext:
              seccompProfile: {type: Localhost, localhostProfile: airlock.json}
              # The runtime's AppArmor profile refuses mounts. Drop this line on nodes without it.
              appArmorProfile: {type: Unconfined}
            containers:
              - name: airlock
                env:
                  - {name: ISOLATION, value: full}
