apiVersion: v1
kind: Service
metadata:
  {{- include "filbert.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  # A member is not ready before it has found the others.
  publishNotReadyAddresses: true
  selector:
    {{- include "filbert.selector" . | nindent 4 }}
  ports:
    - {name: client, port: 5701}
