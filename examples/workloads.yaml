# A cluster whose add-on operator and application reach Azure without a secret.
config:
  azure-native:location: eastus
  hypershift-azure:dns:
    baseDomain: example.com
    resourceGroup: shared
  hypershift-azure:management:
    name: hub
  hypershift-azure:clusters:
    demo:
      release: 4.22.9
      nodePools:
        workers: { replicas: 2 }
      credentialsRequests:
        - examples/credentials-requests/snapshot-operator.yaml
        - path: examples/credentials-requests/certificate-operator.yaml
          scopes: [publicZone]
      applications:
        billing:
          namespace: billing
          serviceAccount: invoices
          roles:
            - role: Storage Blob Data Contributor
              scope: /subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/billing/providers/Microsoft.Storage/storageAccounts/invoices
