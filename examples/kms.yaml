# Encrypts the Secrets in etcd with a key in a new key vault.
# Both the operator and the cluster's release must be 5.0 or later.
config:
  azure-native:location: eastus
  hypershift-azure:dns:
    baseDomain: example.com
    resourceGroup: shared
  hypershift-azure:management:
    name: hub
    operator: { version: "5.0" }
  hypershift-azure:clusters:
    demo:
      release: 5.0.0
      availability: SingleReplica
      encryption: { type: kms }
      nodePools:
        workers: { replicas: 2 }
