# Two Arm nodes in each of three zones, with FIPS, auto-repair and ephemeral disks.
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
      availability: SingleReplica
      fips: true
      nodePools:
        workers:
          zones: [1, 2, 3]
          replicas: 2 # in each zone
          arch: arm64
          vmSize: Standard_D4pds_v5 # a "d" size has the local disk that an ephemeral OS disk needs
          autoRepair: true
          osDisk: { ephemeral: true }
