import {
  getClientConfigOutput,
  getClientTokenOutput,
  RoleAssignment,
} from "@pulumi/azure-native/authorization";
import * as pulumi from "@pulumi/pulumi";
import { decodeJwt } from "jose/jwt/decode";
import { roleAssignmentName } from "../../model/azure/names";
import { ROLES } from "../../model/upstream/roles";
import { type AzureContext, azureOptions } from "../azure/context";
import { subscriptionScope } from "../azure/scopes";

/** Only a user's token has the `scp` claim. Any other way to tell needs a Microsoft Graph permission. */
export function readPrincipalType(token: string): "User" | "ServicePrincipal" {
  try {
    return decodeJwt(token).scp === undefined ? "ServicePrincipal" : "User";
  } catch {
    // A mock's token has no claims.
    return "ServicePrincipal";
  }
}

/**
 * Lets whoever creates it write a container's blobs, as neither Owner nor Contributor may. Its scope is the container,
 * so that it does not duplicate a role that the same principal holds on the account.
 */
export function deployerRole(
  name: string,
  azure: AzureContext,
  containerId: pulumi.Output<string>,
  parent: pulumi.Resource,
): RoleAssignment {
  const role = ROLES.blobContributor.id;
  return new RoleAssignment(
    `${name}.deployer.blobContributor.container`,
    {
      roleAssignmentName: containerId.apply((id) => roleAssignmentName(id, "deployer", role)),
      scope: containerId,
      principalId: getClientConfigOutput({ parent }).objectId,
      principalType: getClientTokenOutput({}, { parent }).token.apply(readPrincipalType),
      roleDefinitionId: pulumi.interpolate`${subscriptionScope(azure).id}/providers/Microsoft.Authorization/roleDefinitions/${role}`,
      description: "Whoever first deployed the issuer, to publish its documents.",
    },
    // A pull request's preview, or a colleague's update, must not take the role away.
    azureOptions({ parent, ignoreChanges: ["principalId", "principalType"] }),
  );
}
