config:
  azure-native:location: eastus
  hypershift-azure:platform:
    stack: platform
  hypershift-azure:clusters:
    west:
      release: 4.22.9
      nodePools:
        workers: { autoscaling: { min: 2, max: 10 } }
