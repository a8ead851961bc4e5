# A battle server with navgated beside it.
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
      "state_directory": "/var/lib/navgate/state",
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
  # Covers navgate's preStop, and then its own shutdown.
  terminationGracePeriodSeconds: 60
  automountServiceAccountToken: false
  securityContext:
    fsGroup: 10001
    seccompProfile:
      type: RuntimeDefault
  containers:
    # Not an init container: the kubelet maps a hostPort only for an ordinary one.
    - name: navgate
      image: registry.example/navgate:VERSION
      ports:
        - name: clients
          containerPort: 7400
          hostPort: 7400
        - name: admin
          containerPort: 7402
      # Both containers are stopped together. Play goes on while the battle server shuts down.
      lifecycle:
        preStop:
          exec:
            command: [sleep, "20"]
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
        - name: state
          mountPath: /var/lib/navgate
    # Yours. It connects to 127.0.0.1:7401, again and again until the maps are loaded, and
    # authenticates with /run/navgate/control/secret.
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
    # Rooms and journals. It outlasts a container but not the pod, unless you make it persistent.
    - name: state
      emptyDir:
        sizeLimit: 2Gi
