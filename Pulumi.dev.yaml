# Before a real `pulumi up`, add your pull secret:
#   pulumi config set --secret hypershift-azure:pullSecret < pull-secret.json
config:
  azure-native:location: eastus
  hypershift-azure:dns:
    baseDomain: example.com
    resourceGroup: shared # the existing DNS zone's resource group; omit it to create the zone
  hypershift-azure:management:
    name: hub
  hypershift-azure:clusters:
    demo:
      release: 4.22.9
      nodePools:
        workers: { replicas: 2 }
