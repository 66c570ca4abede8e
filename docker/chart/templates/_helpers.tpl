{{- define "filbert.selector" -}}
app: {{ .Release.Name | quote }}
{{- end }}

{{- define "filbert.labels" -}}
{{ include "filbert.selector" . }}
app.kubernetes.io/name: filbert
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "filbert.metadata" -}}
name: {{ .Release.Name | quote }}
labels:
  {{- include "filbert.labels" . | nindent 2 }}
{{- end }}

{{- define "filbert.secret" -}}
{{ .Values.security.secret | default .Release.Name }}
{{- end }}

{{/* Values that would otherwise be ignored, although they ask for protection or for memory. */}}
{{- define "filbert.check" -}}
{{- if and (not .Values.security.enabled) (or .Values.security.secret .Values.security.usersSecret) }}
{{- fail "security.secret and security.usersSecret need security.enabled" }}
{{- end }}
{{- if and (not .Values.tls.secret) (ne .Values.tls.mutualAuthentication "NONE") }}
{{- fail "tls.mutualAuthentication needs tls.secret" }}
{{- end }}
{{- if and (not .Values.pmem.volumes) (or .Values.pmem.indexCapacity .Values.pmem.dramTier) }}
{{- fail "pmem.indexCapacity and pmem.dramTier need pmem.volumes" }}
{{- end }}
{{- end }}

{{/* What the chart itself puts into the member's file. */}}
{{- define "filbert.ownSettings" -}}
{{- if .Values.security.usersSecret }}
import: [/etc/filbert-users/users.yaml]
{{- end }}
cluster-name: {{ .Values.clusterName | quote }}
network:
  port: {port: 5701, auto-increment: false}
  join:
    kubernetes: {enabled: true, service-dns: {{ .Release.Name | quote }}}
  {{- if .Values.tls.secret }}
  ssl:
    properties:
      keyFile: /etc/filbert-tls/tls.key
      keyCertChainFile: /etc/filbert-tls/tls.crt
      trustCertCollectionFile: /etc/filbert-tls/ca.crt
      mutualAuthentication: {{ .Values.tls.mutualAuthentication }}
      keyMaterialDuration: PT10M
  {{- end }}
# Backups go to pods on other nodes.
member-attributes:
  hazelcast.partition.group.node: {value: "${NODE_NAME}"}
{{- if not .Values.security.enabled }}
security: {enabled: false}
{{- end }}
{{- if .Values.persistence.enabled }}
persistence: {enabled: true, base-dir: /var/lib/filbert/data}
{{- end }}
native-memory:
  capacity: {{ .Values.capacity | quote }}
  {{- with .Values.pmem.indexCapacity }}
  index-capacity: {{ quote . }}
  {{- end }}
  {{- with .Values.pmem.dramTier }}
  dram-tier: {capacity: {{ quote . }}}
  {{- end }}
  {{- with .Values.pmem.volumes }}
  persistent-memory:
    directories:
      {{- range $i, $volume := . }}
      - directory: /mnt/pmem{{ $i }}
      {{- end }}
  {{- end }}
{{- end }}

{{- define "filbert.file" -}}
{{- $own := include "filbert.ownSettings" . | fromYaml }}
{{- $all := mergeOverwrite (deepCopy $own) .Values.settings }}
{{- /* A list would replace the chart's, and the users with it. */}}
{{- if and $own.import .Values.settings.import }}
{{- $_ := set $all "import" (concat $own.import .Values.settings.import) }}
{{- end }}
{{- dict "filbert" $all | toYaml }}
{{- end }}
