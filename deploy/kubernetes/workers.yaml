apiVersion: apps/v1
kind: Deployment
metadata: { name: whowhere-face }
spec:
  replicas: 1
  selector: { matchLabels: { app: whowhere, service: face } }
  template:
    metadata: { labels: { app: whowhere, service: face } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: face
          image: whowhere
          command: [whowhere, worker, face, --alive-file, /tmp/alive]
          envFrom: [{ configMapRef: { name: whowhere } }, { secretRef: { name: whowhere } }]
          resources: { requests: { cpu: 2, memory: 1Gi } }
          readinessProbe:
            exec: { command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."] }
          volumeMounts:
            - { name: archive, mountPath: /archive }
            - { name: models, mountPath: /models }
      volumes:
        - { name: archive, persistentVolumeClaim: { claimName: whowhere-archive } }
        - { name: models, persistentVolumeClaim: { claimName: whowhere-models } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: whowhere-speech }
spec:
  replicas: 1
  selector: { matchLabels: { app: whowhere, service: speech } }
  template:
    metadata: { labels: { app: whowhere, service: speech } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: speech
          image: whowhere
          command: [whowhere, worker, speech, --alive-file, /tmp/alive]
          envFrom: [{ configMapRef: { name: whowhere } }, { secretRef: { name: whowhere } }]
          resources: { requests: { cpu: 1, memory: 1Gi } }
          readinessProbe:
            exec: { command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."] }
          volumeMounts:
            - { name: archive, mountPath: /archive }
            - { name: models, mountPath: /models }
      volumes:
        - { name: archive, persistentVolumeClaim: { claimName: whowhere-archive } }
        - { name: models, persistentVolumeClaim: { claimName: whowhere-models } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: whowhere-ocr }
spec:
  replicas: 1
  selector: { matchLabels: { app: whowhere, service: ocr } }
  template:
    metadata: { labels: { app: whowhere, service: ocr } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: ocr
          image: whowhere
          command: [whowhere, worker, ocr, --alive-file, /tmp/alive]
          envFrom: [{ configMapRef: { name: whowhere } }, { secretRef: { name: whowhere } }]
          resources: { requests: { cpu: 2, memory: 1Gi } }
          readinessProbe:
            exec: { command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."] }
          volumeMounts:
            - { name: archive, mountPath: /archive }
            - { name: models, mountPath: /models }
      volumes:
        - { name: archive, persistentVolumeClaim: { claimName: whowhere-archive } }
        - { name: models, persistentVolumeClaim: { claimName: whowhere-models } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: whowhere-location }
spec:
  replicas: 1
  selector: { matchLabels: { app: whowhere, service: location } }
  template:
    metadata: { labels: { app: whowhere, service: location } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: location
          image: whowhere
          command: [whowhere, worker, location, --alive-file, /tmp/alive]
          envFrom: [{ configMapRef: { name: whowhere } }, { secretRef: { name: whowhere } }]
          resources: { requests: { cpu: 1, memory: 1Gi } }
          readinessProbe:
            exec: { command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."] }
          volumeMounts:
            - { name: archive, mountPath: /archive }
            - { name: models, mountPath: /models }
      volumes:
        - { name: archive, persistentVolumeClaim: { claimName: whowhere-archive } }
        - { name: models, persistentVolumeClaim: { claimName: whowhere-models } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: whowhere-clustering }
spec:
  replicas: 1
  selector: { matchLabels: { app: whowhere, service: clustering } }
  template:
    metadata: { labels: { app: whowhere, service: clustering } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: clustering
          image: whowhere
          command: [whowhere, worker, clustering, --alive-file, /tmp/alive]
          envFrom: [{ configMapRef: { name: whowhere } }, { secretRef: { name: whowhere } }]
          resources: { requests: { cpu: 1, memory: 1Gi } }
          readinessProbe:
            exec: { command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."] }
          volumeMounts:
            - { name: archive, mountPath: /archive }
            - { name: models, mountPath: /models }
      volumes:
        - { name: archive, persistentVolumeClaim: { claimName: whowhere-archive } }
        - { name: models, persistentVolumeClaim: { claimName: whowhere-models } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: whowhere-quick }
spec:
  replicas: 1
  selector: { matchLabels: { app: whowhere, service: quick } }
  template:
    metadata: { labels: { app: whowhere, service: quick } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: quick
          image: whowhere
          command: [whowhere, worker, quick, --alive-file, /tmp/alive]
          envFrom: [{ configMapRef: { name: whowhere } }, { secretRef: { name: whowhere } }]
          resources: { requests: { cpu: 500m, memory: 1Gi } }
          readinessProbe:
            exec: { command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."] }
          volumeMounts:
            - { name: archive, mountPath: /archive }
            - { name: models, mountPath: /models }
      volumes:
        - { name: archive, persistentVolumeClaim: { claimName: whowhere-archive } }
        - { name: models, persistentVolumeClaim: { claimName: whowhere-models } }
