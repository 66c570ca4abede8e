{{- include "filbert.check" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "filbert.metadata" . | nindent 2 }}
data:
  filbert.yaml: |
    {{- include "filbert.file" . | nindent 4 }}
