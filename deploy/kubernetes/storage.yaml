# Every pod mounts both. With WHOWHERE_FILES_URL on S3, the archive can be an emptyDir instead.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: whowhere-archive }
spec:
  accessModes: [ReadWriteMany]
  resources: { requests: { storage: 500Gi } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: whowhere-models }
spec:
  accessModes: [ReadWriteMany]
  resources: { requests: { storage: 5Gi } }
