# Before a real `pulumi up`, add your pull secret:
#   pulumi config set --secret pullSecret < pull-secret.json
config:
  azure-native:location: eastus
  hypershift-azure:dns:
    baseDomain: example.com
    resourceGroup: shared # where the zone is; without it the stack creates the zone
  hypershift-azure:management:
    name: hub
  hypershift-azure:clusters:
    demo:
      release: 4.22.9
      nodePools:
        workers: { replicas: 2 }
