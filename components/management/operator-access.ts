/** What the operator's optional features need in Azure, which upstream's guides leave to the reader. */
import { Subnet } from "@pulumi/azure-native/network";
import { partsOf, sameId } from "../../model/azure/resource-id";
import { customRole, grant } from "../identity/grants";
import { azureOptions, existingGroup, scopeAt, subscriptionScope } from "../azure/context";
import { after } from "../pulumi/outputs";
import { OPERATOR } from "../../model/upstream/hypershift";
import { LIST_VM_SIZES_ACTION } from "../../model/upstream/roles";
import { natSubnetIdOf, platformNames } from "../../model/platform/facts";
import type { HyperShiftOperatorArgs } from "./hypershift-operator";
import type { ManagementLogins } from "./logins";
import type { ClientSecretRef } from "./service-principal";

/** The NAT subnet, and the operator's right to put Private Link services in front of the control planes. */
export function privateLinkAccess(
  name: string,
  logins: ManagementLogins,
): HyperShiftOperatorArgs["privateLink"] {
  const { azure, management } = logins;
  const natSubnet = createNatSubnet(name, logins);
  const resourceGroup = management.privateLink?.resourceGroup;
  if (!resourceGroup || management.operator.type === "existing") return undefined;

  const grants = [grant("networkContributor", existingGroup(azure, resourceGroup))];
  const natSubnetId = natSubnetIdOf(management);
  if (natSubnetId && !sameId(partsOf(natSubnetId).resourceGroup, resourceGroup)) {
    grants.push(grant("networkContributor", { ...scopeAt(natSubnetId), id: after(natSubnetId, natSubnet) }));
  }
  const account = { namespace: OPERATOR.namespace, name: OPERATOR.serviceAccount };
  const credential = management.issuerUrl
    ? logins.federated("private-link", account, grants)
    : logins.withSecret("private-link", grants);
  return { resourceGroup, credential };
}

function createNatSubnet(name: string, { management, opts, deletionProtection }: ManagementLogins): Subnet[] {
  const settings = management.privateLink?.natSubnet;
  if (!settings || settings.type === "existing") return [];
  const vnet = partsOf(settings.vnetId);
  const subnet = new Subnet(
    `${name}.nat-subnet`,
    {
      resourceGroupName: vnet.resourceGroup,
      virtualNetworkName: vnet.name,
      subnetName: platformNames(management.name).natSubnet,
      addressPrefix: settings.cidr,
      privateLinkServiceNetworkPolicies: "Disabled",
    },
    azureOptions({ ...opts, protect: deletionProtection }),
  );
  return [subnet];
}

/** To size a pool that has no node, the operator looks up its VM size. */
export function scaleFromZeroAccess(name: string, logins: ManagementLogins): ClientSecretRef | undefined {
  const { azure, management } = logins;
  if (!management.scaleFromZero || management.operator.type === "existing") return undefined;
  const grants = customRole(
    `${name}.scale-from-zero`,
    {
      azure,
      roleName: `${management.name}-scale-from-zero`,
      description: "Lists VM sizes, for the HyperShift operator.",
      actions: [LIST_VM_SIZES_ACTION],
      scopes: [subscriptionScope(azure)],
    },
    logins.opts,
  );
  return logins.withSecret("scale-from-zero", grants);
}
