# The CredentialsRequest of a made-up operator that answers DNS challenges for certificates.
apiVersion: cloudcredential.openshift.io/v1
kind: CredentialsRequest
metadata:
  name: certificate-operator
  namespace: openshift-cloud-credential-operator
spec:
  secretRef:
    namespace: certificates
    name: azure-credentials
  serviceAccountNames: [solver]
  cloudTokenPath: /var/run/secrets/solver/token
  providerSpec:
    apiVersion: cloudcredential.openshift.io/v1
    kind: AzureProviderSpec
    roleBindings:
      - role: DNS Zone Contributor
