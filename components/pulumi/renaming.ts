/** IDs and references are computed from the children's names, so that a first preview knows them. */
import type * as pulumi from "@pulumi/pulumi";
import { valueAt } from "../../model/schema/objects";
import { when } from "../../model/schema/problem";
import { refuse } from "./errors";

/** By kind, the inputs from which other resources' references are computed. */
const NAMING_INPUTS: Readonly<Record<string, readonly string[]>> = {
  ResourceGroup: ["resourceGroupName"],
  StorageAccount: ["accountName"],
  BlobContainer: ["containerName"],
  Blob: ["blobName"],
  UserAssignedIdentity: ["resourceName"],
  RoleDefinition: ["roleDefinitionId"],
  VirtualNetwork: ["virtualNetworkName"],
  Subnet: ["subnetName"],
  NetworkSecurityGroup: ["networkSecurityGroupName"],
  LoadBalancer: ["loadBalancerName"],
  Zone: ["zoneName"],
  PrivateZone: ["privateZoneName"],
  Vault: ["vaultName"],
  Key: ["keyName"],
  ...Object.fromEntries(
    ["HostedCluster", "Namespace", "Secret", "ConfigMap", "ServiceAccount", "ClusterRole"].map((kind) => [
      kind,
      ["metadata.name", "metadata.namespace"],
    ]),
  ),
};

/** A transformation to run last, which refuses what the others have done to those inputs. */
export function refuseRenaming(
  type: string,
  name: string,
  props: pulumi.Inputs,
): pulumi.ResourceTransformation {
  const kind = type.slice(type.lastIndexOf(":") + 1);
  const names = (NAMING_INPUTS[kind] ?? []).map((path) => [path, valueAt(props, path)] as const);
  return ({ props: transformed }) => {
    const message =
      "was changed by a transformation, which would leave other resources referring to the old name; remove that change, and use the setting behind the name if there is one";
    refuse(
      names.flatMap(([path, value]) =>
        when(valueAt(transformed, path) !== value, `${kind}(${name}).${path}`, message),
      ),
    );
    return undefined;
  };
}
