apiVersion: v1
kind: Service
metadata:
  name: airlock
spec:
  selector: {app: airlock}
  ports:
    - {name: http, port: 8080, targetPort: http}
  # Keeps each client pod on one replica, and so with its sessions.
  sessionAffinity: ClientIP
