# Nodes reach the control plane by Private Link, while people can still reach the API server from outside.
# The console and the applications are behind an internal router, so they are reached from the VNet.
config:
  azure-native:location: eastus
  hypershift-azure:dns:
    baseDomain: example.com
    resourceGroup: shared
  hypershift-azure:management:
    name: hub # with no issuerUrl, the operator gets a service principal
    externalDns:
      domain: hcp.example.com
    privateLink:
      resourceGroup: mgmt
      natSubnet:
        type: existing
        id: /subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/mgmt/providers/Microsoft.Network/virtualNetworks/mgmt/subnets/pls-nat
  hypershift-azure:clusters:
    demo:
      release: 4.22.9
      topology: PublicAndPrivate
      availability: SingleReplica
      nodePools:
        workers: { replicas: 2 }
