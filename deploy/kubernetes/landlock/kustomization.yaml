# A service at the landlock level, which fits the `restricted` pod security standard.
resources: [deployment.yaml, service.yaml, network-policy.yaml, scaling.yaml]
