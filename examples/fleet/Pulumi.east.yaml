# One cluster, in a state of its own. To add another, copy this file and rename the cluster.
config:
  azure-native:location: eastus
  hypershift-azure:platform:
    stack: platform
  hypershift-azure:clusters:
    east:
      release: 4.22.9
      nodePools:
        workers: { replicas: 2 }
