import { getClientConfigOutput } from "@pulumi/azure-native/authorization";
import * as pulumi from "@pulumi/pulumi";
import type { LoginSettings } from "../../model/cluster/login/settings";
import { clientSecretSettings } from "../../model/platform/settings";
import { azureAdFor } from "../azure/azuread";
import type { AzureContext } from "../azure/context";
import { propagated } from "../azure/propagation";
import { type ClientSecretRef, expiringPassword } from "../management/service-principal";

export interface EntraApplication extends ClientSecretRef {
  /** A resource of its own, because the URI is known only once the cluster runs, and the cluster needs the client ID. */
  redirectTo(uri: pulumi.Input<string>): void;
}

/** The application through which people log in to one cluster. It holds no role and no permission. */
export function createEntraApplication(
  name: string,
  displayName: string,
  { assignedOnly = false, secret = clientSecretSettings.parse({}) }: NonNullable<LoginSettings["entra"]>,
  azure: AzureContext,
  opts: pulumi.CustomResourceOptions & { readonly parent: pulumi.Resource },
): EntraApplication {
  const { azuread, provider, inTenant } = azureAdFor(name, azure, opts.parent);
  const child = { ...opts, provider };
  // An `Application` would remove the redirect URIs whenever it is updated.
  const application = new azuread.ApplicationRegistration(
    name,
    {
      displayName: inTenant(displayName),
      signInAudience: "AzureADMyOrg",
      groupMembershipClaims: [assignedOnly ? "ApplicationGroup" : "SecurityGroup"],
    },
    child,
  );
  const owners = [getClientConfigOutput({ parent: opts.parent }).objectId];
  const principal = new azuread.ServicePrincipal(
    name,
    { clientId: application.clientId, owners, appRoleAssignmentRequired: assignedOnly },
    { ...child, ignoreChanges: ["owners"] },
  );
  // No output shows whether the application is new, so every update waits until it reads steadily.
  const propagation = propagated(
    [pulumi.output(new Date().toISOString())],
    application.objectId.apply((objectId) => ({ objectId })),
    (lookup) => azuread.getApplication(lookup, { parent: opts.parent, provider }),
  );
  const password = expiringPassword(azuread, name, application.id, secret, {
    ...child,
    dependsOn: propagation.apply(() => [principal]),
  });
  return {
    clientId: application.clientId,
    clientSecret: pulumi.secret(password.value),
    redirectTo(uri) {
      const redirect = { applicationId: application.id, type: "Web", redirectUris: [uri] };
      new azuread.ApplicationRedirectUris(name, redirect, child);
    },
  };
}
