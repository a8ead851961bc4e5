# A battle server with navgated as its sidecar, for Kubernetes 1.29 or later.
# docs/deploying.md shows how to make the two Secrets that it needs.
apiVersion: v1
kind: ConfigMap
metadata:
  name: navgate
data:
  navgated.json: |
    {
      "listen": {
        "clients": "0.0.0.0:7400",
        "control": "127.0.0.1:7401",
        "admin": "0.0.0.0:7402",
        "tls": {
          "certificate": "/run/navgate/tls/tls.crt",
          "key": "/run/navgate/tls/tls.key",
          "control": false
        }
      },
      "control_secret_file": "/run/navgate/control/secret",
      "maps": {"arena": "/usr/share/navgate/navdata/arena.json"},
      "journal": {"directory": "/var/lib/navgate/journals", "max_total_mb": 1024}
    }
---
apiVersion: v1
kind: Pod
metadata:
  name: battle
  labels:
    app: battle
spec:
  # Covers the battle server's own shutdown, and then drain_seconds.
  terminationGracePeriodSeconds: 60
  automountServiceAccountToken: false
  securityContext:
    fsGroup: 10001
    seccompProfile:
      type: RuntimeDefault
  initContainers:
    - name: navgate
      image: registry.example/navgate:VERSION
      # This makes it a sidecar: it starts before the battle server and stops after it.
      restartPolicy: Always
      ports:
        - name: clients
          containerPort: 7400
        - name: admin
          containerPort: 7402
      # The battle server starts once the maps are loaded.
      startupProbe:
        httpGet:
          path: /readyz
          port: admin
        periodSeconds: 1
        failureThreshold: 120
      readinessProbe:
        httpGet:
          path: /readyz
          port: admin
        periodSeconds: 2
      livenessProbe:
        httpGet:
          path: /healthz
          port: admin
        periodSeconds: 5
      # No CPU limit: throttling would delay every player's moves.
      resources:
        requests:
          cpu: 500m
          memory: 128Mi
        limits:
          memory: 512Mi
      securityContext:
        runAsNonRoot: true
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
      volumeMounts:
        - name: config
          mountPath: /etc/navgate
          readOnly: true
        - name: control
          mountPath: /run/navgate/control
          readOnly: true
        - name: tls
          mountPath: /run/navgate/tls
          readOnly: true
        - name: journals
          mountPath: /var/lib/navgate
  containers:
    # Yours. It connects to 127.0.0.1:7401 and authenticates with /run/navgate/control/secret.
    - name: battle-server
      image: registry.example/battle-server:1.0.0
      volumeMounts:
        - name: control
          mountPath: /run/navgate/control
          readOnly: true
  volumes:
    - name: config
      configMap:
        name: navgate
    - name: control
      secret:
        secretName: navgate-control
        defaultMode: 288 # 0440
    - name: tls
      secret:
        secretName: navgate-tls
        defaultMode: 288
    # Deleted with the pod. To keep journals, put a persistent volume here.
    - name: journals
      emptyDir:
        sizeLimit: 2Gi
