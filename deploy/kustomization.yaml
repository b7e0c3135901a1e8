# kubectl create secret generic cascade --from-literal GITHUB_TOKEN=… --from-literal DATAHUB_GMS_TOKEN=…
# kubectl apply --kustomize deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [kubernetes.yaml]

images:
  - name: cascade
    newName: REGISTRY/cascade  # where you pushed the Dockerfile's image
    newTag: latest

configMapGenerator:
  - name: cascade-pipeline
    files: [cascade.yaml]
  - name: cascade-settings
    literals:  # where your DataHub is
      - DATAHUB_GMS_URL=http://datahub-datahub-gms:8080
      - SCHEMA_REGISTRY_URL=http://datahub-datahub-gms:8080/schema-registry/api/
      - KAFKA_BOOTSTRAP_SERVER=prerequisites-kafka:9092
      - CASCADE_MODE=dry_run
