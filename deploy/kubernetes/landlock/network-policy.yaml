# Only pods labelled airlock-client may call, and the server may call nobody.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: airlock
spec:
  podSelector:
    matchLabels: {app: airlock}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {airlock-client: "true"}
      ports:
        - {port: http}
