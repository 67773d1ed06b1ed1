import {
  FederatedIdentityCredential,
  getUserAssignedIdentity,
  UserAssignedIdentity,
} from "@pulumi/azure-native/managedidentity";
import type * as pulumi from "@pulumi/pulumi";
import { fitName } from "../../model/azure/names";
import { RESOURCE_TYPES } from "../../model/azure/resource-id";
import { NAME_LIMITS } from "../../model/upstream/azure";
import { type AzureContext, azureId, azureOptions, placedIn } from "../azure/context";
import { after, keptInPreview } from "../pulumi/outputs";

export interface CredentialArgs {
  /** Appended to the identity's Pulumi name. */
  readonly key: string;
  /** Its name in Azure, before it is fitted to the limit. */
  readonly name: string;
  readonly issuer: pulumi.Input<string>;
  readonly subject: pulumi.Input<string>;
  readonly audience: pulumi.Input<string>;
}

export interface ManagedIdentityArgs {
  readonly azure: AzureContext;
  readonly resourceGroup: pulumi.Input<string>;
  readonly identityName: pulumi.Input<string>;
  readonly credentials: readonly CredentialArgs[];
}

export interface ManagedIdentity {
  readonly identity: UserAssignedIdentity;
  readonly credentials: readonly FederatedIdentityCredential[];
  readonly resourceId: pulumi.Output<string>;
  readonly principalId: pulumi.Output<string>;
  readonly clientId: pulumi.Output<string>;
}

/** A user-assigned identity with its federated credentials. */
export function createIdentity(
  name: string,
  args: ManagedIdentityArgs,
  parent: pulumi.Resource,
): ManagedIdentity {
  const { azure, resourceGroup } = args;
  const identity = new UserAssignedIdentity(
    name,
    { ...placedIn(azure, resourceGroup), resourceName: args.identityName },
    azureOptions({ parent }),
  );
  const resourceName = after(args.identityName, [identity]);
  const credentials: FederatedIdentityCredential[] = [];
  for (const { key, name: credentialName, issuer, subject, audience } of args.credentials) {
    const inputs = {
      resourceGroupName: resourceGroup,
      resourceName,
      federatedIdentityCredentialResourceName: fitName(credentialName, NAME_LIMITS.federatedCredential),
      issuer,
      subject,
      audiences: [audience],
    };
    // Azure answers parallel writes under one identity with 409.
    const opts = azureOptions({ parent, dependsOn: credentials.slice(-1) });
    credentials.push(new FederatedIdentityCredential(`${name}.${key}`, inputs, opts));
  }
  const read = (key: "clientId" | "principalId"): pulumi.Output<string> =>
    keptInPreview(identity, identity[key], async (resourceGroupName, resourceName) => {
      return (await getUserAssignedIdentity({ resourceGroupName, resourceName }, { parent }))[key];
    });
  const resourceId = azureId(azure, resourceGroup, RESOURCE_TYPES.identity, resourceName);
  return { identity, credentials, resourceId, principalId: read("principalId"), clientId: read("clientId") };
}
