# kubectl apply -k deploy/kubernetes, once the secret in docs/deployment.md exists.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [storage.yaml, databases.yaml, gateway.yaml, workers.yaml]
images:
  - { name: whowhere, newName: registry.example.com/whowhere, newTag: cpu }
configMapGenerator:
  - name: whowhere
    literals: [WHOWHERE_DEVICE=auto]
