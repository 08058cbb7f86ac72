# A gateway migrates the database as it starts, under a lock, so replicas may start together.
apiVersion: v1
kind: Service
metadata: { name: whowhere }
spec:
  selector: { app: whowhere, service: gateway }
  ports: [{ port: 80, targetPort: 8000 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: whowhere-gateway }
spec:
  replicas: 1
  selector: { matchLabels: { app: whowhere, service: gateway } }
  template:
    metadata: { labels: { app: whowhere, service: gateway } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: gateway
          image: whowhere
          command: [whowhere, gateway, --host, 0.0.0.0, --port, "8000"]
          envFrom: [{ configMapRef: { name: whowhere } }, { secretRef: { name: whowhere } }]
          resources: { requests: { cpu: 1, memory: 2Gi } }
          ports: [{ containerPort: 8000 }]
          startupProbe: { tcpSocket: { port: 8000 }, failureThreshold: 90 }
          livenessProbe: { tcpSocket: { port: 8000 } }
          readinessProbe: { httpGet: { path: /health, port: 8000 }, timeoutSeconds: 5 }
          volumeMounts:
            - { name: archive, mountPath: /archive }
            - { name: models, mountPath: /models }
      volumes:
        - { name: archive, persistentVolumeClaim: { claimName: whowhere-archive } }
        - { name: models, persistentVolumeClaim: { claimName: whowhere-models } }
