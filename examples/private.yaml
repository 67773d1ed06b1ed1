# A cluster that can be reached only from its own VNet, by Private Link.
config:
  azure-native:location: eastus
  hypershift-azure:dns:
    baseDomain: example.com
    resourceGroup: shared
  hypershift-azure:management:
    name: hub
    # With the management cluster's own issuer, the operator logs in to Azure with no secret.
    issuerUrl: https://huboidc.blob.core.windows.net/hub
    externalDns:
      domain: hcp.example.com
    privateLink:
      resourceGroup: mgmt # holds the management cluster's load balancers
      natSubnet:
        vnetId: /subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/mgmt/providers/Microsoft.Network/virtualNetworks/mgmt
        cidr: 10.0.250.0/24
  hypershift-azure:clusters:
    demo:
      release: 4.22.9
      topology: Private
      availability: SingleReplica
      nodePools:
        workers: { replicas: 2 }
