# One daemon with its journal on a volume, and the review page beside it. kustomization.yaml has the settings.
apiVersion: v1
kind: Service
metadata:
  name: cascade
  labels: &labels
    app.kubernetes.io/name: cascade
spec:
  clusterIP: None
  selector: *labels
  ports:
    - {name: metrics, port: 9464}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cascade
spec:
  serviceName: cascade
  replicas: 1  # more need a `journal_url`
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: cascade
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: daemon
          image: cascade
          envFrom: &environment
            - configMapRef: {name: cascade-settings}
            - secretRef: {name: cascade}
          volumeMounts: &mounts
            - {name: pipeline, mountPath: /etc/cascade, readOnly: true}
            - {name: state, mountPath: /var/lib/cascade}
          securityContext: &security
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:  # an upgrade migrates the journal before the port opens
            httpGet: &health {path: /health, port: metrics}
            timeoutSeconds: 10
            periodSeconds: 10
            failureThreshold: 60
          readinessProbe:
            httpGet: *health
            timeoutSeconds: 10
            periodSeconds: 30
          livenessProbe:
            httpGet: *health
            timeoutSeconds: 10
            periodSeconds: 30
            failureThreshold: 10
        - name: page  # on loopback, as it has no login: kubectl port-forward cascade-0 8750
          image: cascade
          args: [cascade, serve, -c, /etc/cascade/cascade.yaml]
          envFrom: *environment
          volumeMounts: *mounts
          securityContext: *security
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {memory: 2Gi}
      volumes:
        - name: pipeline
          configMap: {name: cascade-pipeline}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
