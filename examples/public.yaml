# A public cluster with no external DNS: the API server gets a load balancer on the management cluster.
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
      availability: SingleReplica # enough to try it; the default is HighlyAvailable
      nodePools:
        workers: { replicas: 2 }
