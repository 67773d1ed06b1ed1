# The CredentialsRequest of a made-up operator that takes snapshots of the cluster's disks.
apiVersion: cloudcredential.openshift.io/v1
kind: CredentialsRequest
metadata:
  name: snapshot-operator
  namespace: openshift-cloud-credential-operator
spec:
  secretRef:
    namespace: snapshots
    name: azure-credentials
  serviceAccountNames: [controller, pruner]
  providerSpec:
    apiVersion: cloudcredential.openshift.io/v1
    kind: AzureProviderSpec
    permissions:
      - Microsoft.Compute/disks/read
      - Microsoft.Compute/disks/beginGetAccess/action
      - Microsoft.Compute/snapshots/*
