# Leave this file out to use your own PostgreSQL and Redis.
apiVersion: v1
kind: Service
metadata: { name: whowhere-postgres }
spec:
  selector: { app: whowhere, service: postgres }
  ports: [{ port: 5432 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: whowhere-postgres }
spec:
  serviceName: whowhere-postgres
  selector: { matchLabels: { app: whowhere, service: postgres } }
  template:
    metadata: { labels: { app: whowhere, service: postgres } }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 999, fsGroup: 999 }
      containers:
        - name: postgres
          image: postgres:17
          env:
            - { name: PGDATA, value: /var/lib/postgresql/data/17 }
            - { name: POSTGRES_USER, value: whowhere }
            - name: POSTGRES_PASSWORD
              valueFrom: { secretKeyRef: { name: whowhere, key: POSTGRES_PASSWORD } }
          readinessProbe:
            exec: { command: [pg_isready, --host, 127.0.0.1, --username, whowhere] }
          volumeMounts: [{ name: data, mountPath: /var/lib/postgresql/data }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 100Gi } }
---
apiVersion: v1
kind: Service
metadata: { name: whowhere-redis }
spec:
  selector: { app: whowhere, service: redis }
  ports: [{ port: 6379 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: whowhere-redis }
spec:
  serviceName: whowhere-redis
  selector: { matchLabels: { app: whowhere, service: redis } }
  template:
    metadata: { labels: { app: whowhere, service: redis } }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 999, fsGroup: 999 }
      containers:
        - name: redis
          image: redis:7.2
          args:
            - --requirepass
            - $(REDIS_PASSWORD)
            - --appendonly
            - "yes"
            - --maxmemory-policy
            - noeviction
          env:
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: whowhere, key: REDIS_PASSWORD } }
          readinessProbe: { tcpSocket: { port: 6379 } }
          volumeMounts: [{ name: data, mountPath: /data }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 10Gi } }
