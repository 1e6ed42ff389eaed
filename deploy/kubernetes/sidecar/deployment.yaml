# airlock beside an agent, in one pod. It listens on loopback, so sessions need no routing.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
spec:
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      # An init container that always restarts is up before the agent and stops after it.
      initContainers:
        - name: airlock
          image: airlock:0.1.0
          restartPolicy: Always
          args:
            - serve
            - --listen=127.0.0.1:8080
            - --isolation=landlock
            - --max-concurrent=1
            - --max-sessions=1
            - --memory=512M
          # The kubelet's own HTTP probes cannot reach a pod's loopback.
          startupProbe:
            exec:
              command: [bash, -c, "</dev/tcp/127.0.0.1/8080"]
            periodSeconds: 1
            failureThreshold: 60
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {cpu: "1", memory: 2Gi}
          securityContext: &least
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      containers:
        - name: agent
          image: your-agent # calls Airlock(url="http://127.0.0.1:8080")
          securityContext: *least
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 1Gi}
