import { getClientConfigOutput } from "@pulumi/azure-native/authorization";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { assignRoles, type Grant } from "../identity/grants";
import { settingsOf } from "../../model/schema/parse";
import type { AzureArgs } from "../azure/context";
import { azureAdFor } from "../azure/azuread";
import { after } from "../pulumi/outputs";
import { propagated } from "../azure/propagation";
import { clientSecretSettings } from "../../model/platform/settings";

const DAY = 86_400_000;

export interface ClientSecretRef {
  readonly clientId: pulumi.Input<string>;
  readonly clientSecret: pulumi.Input<string>;
}

export interface ServicePrincipalArgs {
  /** The tenant and cloud in which to register it. Those of azure-native's login when omitted. */
  readonly azure?: Pick<AzureArgs, "cloud" | "tenantId">;
  readonly displayName: string;
  readonly grants: readonly Grant[];
  readonly secret?: z.input<typeof clientSecretSettings>;
}

/** An Entra application with an expiring secret, for the parts of upstream that take no workload identity. */
export class ServicePrincipal extends pulumi.ComponentResource implements ClientSecretRef {
  /** Waits for the roles. */
  readonly clientId: pulumi.Output<string>;
  readonly clientSecret: pulumi.Output<string>;

  constructor(name: string, args: ServicePrincipalArgs, opts?: pulumi.ComponentResourceOptions) {
    const secret = settingsOf(`ServicePrincipal(${name}).secret`, clientSecretSettings, args.secret ?? {});
    super("hypershift-azure:index:ServicePrincipal", name, {}, opts);
    const { azuread, provider, inTenant } = azureAdFor(name, args.azure ?? {}, this);
    const child = { parent: this, provider };

    // Owning them lets Application.ReadWrite.OwnedBy suffice. The first deployer stays the owner.
    const owners = [getClientConfigOutput({ parent: this }).objectId];
    const owned = { ...child, ignoreChanges: ["owners"] };
    const application = new azuread.Application(
      name,
      { displayName: inTenant(args.displayName), owners },
      owned,
    );
    const principal = new azuread.ServicePrincipal(name, { clientId: application.clientId, owners }, owned);
    const assignments = assignRoles(name, { principalId: principal.objectId }, args.grants, { parent: this });
    // One 404 on a new application fails its password. Only the assignments' dates tell that it may be new.
    const spread = propagated(
      assignments.map(({ createdOn }) => createdOn),
      application.objectId.apply((objectId) => ({ objectId })),
      (lookup) => azuread.getApplication(lookup, child),
    );
    const password = new azuread.ApplicationPassword(
      `${name}.secret-${secret.generation}`,
      {
        applicationId: application.id,
        displayName: `generation ${secret.generation}`,
        // The provider ignores endDateRelative.
        endDate: `${new Date(Date.now() + secret.lifetimeDays * DAY).toISOString().slice(0, 10)}T23:59:59Z`,
      },
      // The date moves every day, and running pods would not reread a secret that was replaced.
      { ...child, ignoreChanges: ["endDate"], dependsOn: spread.apply(() => [principal, ...assignments]) },
    );

    this.clientId = after(application.clientId, [principal, ...assignments]);
    this.clientSecret = pulumi.secret(password.value);
    this.registerOutputs();
  }
}
