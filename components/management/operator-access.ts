/** What the operator's optional features need in Azure, which upstream's guides leave to the reader. */
import { Subnet } from "@pulumi/azure-native/network";
import * as pulumi from "@pulumi/pulumi";
import { partsOf, sameId } from "../../model/azure/resource-id";
import { platformNames } from "../../model/platform/facts";
import { known, type Late } from "../../model/schema/pending";
import { OPERATOR } from "../../model/upstream/hypershift";
import { LIST_VM_SIZES_ACTION } from "../../model/upstream/roles";
import { azureOptions } from "../azure/context";
import { existingGroup, scopeFor, subscriptionScope } from "../azure/scopes";
import { customRole, grant } from "../identity/grants";
import { after } from "../pulumi/outputs";
import type { HyperShiftOperatorArgs } from "./hypershift-operator";
import type { ManagementLogins } from "./logins";
import type { ClientSecretRef } from "./service-principal";

/** The NAT subnet, and the operator's right to put Private Link services in front of the control planes. */
export function privateLinkAccess(
  name: string,
  logins: ManagementLogins,
  natSubnetId: Late<string> | undefined,
): HyperShiftOperatorArgs["privateLink"] {
  const { azure, management } = logins;
  const natSubnet = createNatSubnet(name, logins);
  const resourceGroup = management.privateLink?.resourceGroup;
  if (!resourceGroup || management.operator.type === "existing") return undefined;

  const grants = [grant("networkContributor", existingGroup(azure, resourceGroup))];
  const [id, group] = [known(natSubnetId), known(resourceGroup)];
  const isCovered = id && group && sameId(partsOf(id).resourceGroup, group);
  if (natSubnetId && !isCovered) {
    grants.push(
      grant("networkContributor", {
        ...scopeFor(natSubnetId, "natSubnet"),
        id: after(natSubnetId, natSubnet),
      }),
    );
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
  const vnet = pulumi.output(settings.vnetId).apply(partsOf);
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
