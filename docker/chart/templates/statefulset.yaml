apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "filbert.metadata" . | nindent 2 }}
spec:
  serviceName: {{ .Release.Name | quote }}
  replicas: {{ .Values.members }}
  # After a restart of the whole cluster, no member is ready until all are back.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "filbert.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "filbert.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        # Other settings restart the members, one at a time.
        checksum/settings: {{ include "filbert.file" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      # On SIGTERM a member hands its data over, for at most 600 s.
      terminationGracePeriodSeconds: 630
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        # Otherwise each start would open the member's private files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      affinity:
        {{- if .Values.affinity }}
        {{- toYaml .Values.affinity | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "filbert.selector" . | nindent 20 }}
        {{- end }}
      containers:
        - name: filbert
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            {{- if .Values.security.enabled }}
            {{- $secret := include "filbert.secret" . | quote }}
            {{- if not .Values.security.usersSecret }}
            - name: FILBERT_SECURITY_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ $secret }}, key: password}
            {{- end }}
            - name: FILBERT_SECURITY_MEMBERPASSWORD
              valueFrom:
                secretKeyRef: {name: {{ $secret }}, key: member-password}
            - name: FILBERT_SECURITY_SECONDMEMBERPASSWORD
              valueFrom:
                secretKeyRef: {name: {{ $secret }}, key: second-member-password, optional: true}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: client, containerPort: 5701}
            - {name: members, containerPort: 5801}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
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
            {{- if .Values.persistence.enabled }}
            - {name: data, mountPath: /var/lib/filbert}
            {{- end }}
            {{- if .Values.security.usersSecret }}
            - {name: users, mountPath: /etc/filbert-users}
            {{- end }}
            {{- if .Values.tls.secret }}
            - {name: tls, mountPath: /etc/filbert-tls}
            {{- end }}
            {{- range $i, $volume := .Values.pmem.volumes }}
            - {name: pmem{{ $i }}, mountPath: /mnt/pmem{{ $i }}}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ .Release.Name | quote }}}
        - name: tmp
          emptyDir: {}
        {{- with .Values.security.usersSecret }}
        - name: users
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with .Values.tls.secret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
  {{- if or .Values.persistence.enabled .Values.pmem.volumes }}
  volumeClaimTemplates:
    {{- if .Values.persistence.enabled }}
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: {requests: {storage: {{ .Values.persistence.size }}}}
    {{- end }}
    {{- range $i, $volume := .Values.pmem.volumes }}
    - metadata: {name: pmem{{ $i }}}
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: {{ quote $volume.storageClass }}
        resources: {requests: {storage: {{ $volume.size }}}}
    {{- end }}
  {{- end }}
