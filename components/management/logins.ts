import type * as pulumi from "@pulumi/pulumi";
import { platformNames } from "../../model/platform/facts";
import type { ManagementSettings } from "../../model/platform/settings";
import { CLOUDS } from "../../model/upstream/clouds";
import type { ServiceAccountName } from "../../model/upstream/identities";
import type { AzureContext } from "../azure/context";
import { type Group, newGroup } from "../azure/scopes";
import type { Grant } from "../identity/grants";
import { WorkloadIdentity } from "../identity/workload-identity";
import { prechecked } from "../pulumi/arguments";
import { ServicePrincipal } from "./service-principal";

/** How workloads of the management cluster log in to Azure. */
export class ManagementLogins {
  private platformGroup?: Group;

  constructor(
    private readonly name: string,
    readonly azure: AzureContext,
    readonly management: ManagementSettings,
    readonly opts: pulumi.CustomResourceOptions & { readonly parent: pulumi.Resource },
    readonly deletionProtection: boolean,
  ) {}

  /** The platform's own resource group, created when something first needs it. */
  group(): Group {
    const opts = { ...this.opts, protect: this.deletionProtection };
    return (this.platformGroup ??= newGroup(
      this.name,
      this.azure,
      platformNames(this.management.name).group,
      opts,
    ));
  }

  federated(purpose: string, account: ServiceAccountName, grants: readonly Grant[]): WorkloadIdentity {
    const { azure, management } = this;
    const federation = {
      issuer: { url: management.issuerUrl ?? "" },
      serviceAccounts: [account],
      audience: CLOUDS[azure.cloud].exchangeAudience,
    };
    const identityName = `${management.name}-${purpose}`;
    const args = { azure, resourceGroup: this.group().name, identityName, federation, grants };
    return new WorkloadIdentity(`${this.name}.${purpose}`, args, this.opts);
  }

  withSecret(purpose: string, grants: readonly Grant[]): ServicePrincipal {
    const { name, clientSecrets: secret } = this.management;
    return new ServicePrincipal(
      `${this.name}.${purpose}`,
      { ...prechecked({ secret }), azure: this.azure, displayName: `hypershift-${name}-${purpose}`, grants },
      this.opts,
    );
  }
}
