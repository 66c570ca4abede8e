# Three members that find each other through DNS. Clients in the namespace use the address "filbert:5701".
# Push the image that docker/Dockerfile builds to your registry, and name it below.
# The pods start once they have their two passwords. Clients log in as "filbert" with the first:
#   kubectl create secret generic filbert \
#     --from-literal=password="$(openssl rand -hex 16)" --from-literal=member-password="$(openssl rand -hex 16)"
apiVersion: v1
kind: ConfigMap
metadata:
  name: filbert
data:
  filbert.yaml: |
    filbert:
      network:
        port: {port: 5701, auto-increment: false}
        join:
          kubernetes: {enabled: true, service-dns: filbert}
      # Backups go to pods on other nodes.
      member-attributes:
        hazelcast.partition.group.node: {value: "${NODE_NAME}"}
      # To keep the data in memory only, remove this line, and the volume "data" below.
      persistence: {enabled: true, base-dir: /var/lib/filbert/data}
      native-memory:
        capacity: 2 GB
        # PMem: persistent-memory: {directories: [/mnt/pmem0]}
---
apiVersion: v1
kind: Service
metadata:
  name: filbert
spec:
  clusterIP: None
  # A member is not ready before it has found the others.
  publishNotReadyAddresses: true
  selector: {app: filbert}
  ports:
    - {name: client, port: 5701}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: filbert
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: filbert}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: filbert
spec:
  serviceName: filbert
  replicas: 3
  # After a restart of the whole cluster, no member is ready until all are back.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: filbert}
  template:
    metadata:
      labels: {app: filbert}
    spec:
      # On SIGTERM a member hands its data over, for at most 600 s.
      terminationGracePeriodSeconds: 630
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        # Otherwise each start would open the member's private files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app: filbert}
      containers:
        - name: filbert
          image: filbert:0.2.0
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            # To run without passwords, remove these three and put "security: {enabled: false}" into the file above.
            - name: FILBERT_SECURITY_PASSWORD
              valueFrom:
                secretKeyRef: {name: filbert, key: password}
            - name: FILBERT_SECURITY_MEMBERPASSWORD
              valueFrom:
                secretKeyRef: {name: filbert, key: member-password}
            - name: FILBERT_SECURITY_SECONDMEMBERPASSWORD
              valueFrom:
                secretKeyRef: {name: filbert, key: second-member-password, optional: true}
          ports:
            - {name: client, containerPort: 5701}
            - {name: members, containerPort: 5801}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          readinessProbe:
            httpGet: {path: /hazelcast/health/ready, port: client}
            periodSeconds: 2
            timeoutSeconds: 2
          # This route answers while a member reads its data or waits for the others, however long that takes.
          startupProbe:
            httpGet: {path: /hazelcast/health/node-state, port: client}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /hazelcast/health/node-state, port: client}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - {name: config, mountPath: /etc/filbert}
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /var/lib/filbert}
            # PMem: - {name: pmem0, mountPath: /mnt/pmem0}
      volumes:
        - name: config
          configMap: {name: filbert}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    # Four times the capacity leaves room for the log and its compaction.
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 8Gi}}
  # For PMem, remove "# PMem: " everywhere, and name a storage class whose volumes are mounted with DAX.
  # Raise capacity to about 90 GB and the volume "data" with it, and keep the DRAM for indexes with "index-capacity: 2 GB".
  # PMem:   - metadata: {name: pmem0}
  # PMem:     spec:
  # PMem:       accessModes: [ReadWriteOnce]
  # PMem:       storageClassName: pmem-fsdax
  # PMem:       resources: {requests: {storage: 100Gi}}
