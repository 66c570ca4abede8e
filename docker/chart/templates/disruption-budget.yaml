apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "filbert.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "filbert.selector" . | nindent 6 }}
