import * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { clusterNames } from "../../model/azure/names";
import { under } from "../../model/schema/problem";
import { settingsOf } from "../../model/schema/parse";
import { type AzureArgs, azureContext, type AzureContext, type Scope } from "../azure/context";
import { type AzureAd, azureAdFor } from "../azure/azuread";
import { mapValues } from "../../model/schema/objects";
import { after } from "../pulumi/outputs";
import type { Capability } from "../../model/upstream/hypershift";
import {
  type Component,
  IDENTITIES,
  type IdentityFacts,
  type OptionalComponent,
  REQUIRED_COMPONENTS,
  type RequiredComponent,
  type ScopeName,
  serviceAccountsOf,
} from "../../model/upstream/identities";
import { MISSING_ACTIONS, NARROW_ROLES } from "../../model/upstream/narrow-roles";
import type { RoleKey } from "../../model/upstream/roles";
import { assignRoles, customRole, type Grant, grant } from "./grants";
import { clientIdsIn, existingIdentityProblems } from "../../model/cluster/identity/rules";
import { existingIdentitiesSettings, rolesSetting } from "../../model/cluster/identity/settings";
import { type IssuerRef, WorkloadIdentity } from "./workload-identity";

/** Carries its component's name, so that passing the disk identity as the ingress identity does not compile. */
export interface IdentityRef<C extends Component> {
  readonly component: C;
  readonly clientId: pulumi.Input<string>;
}

export type IdentityRefs = { readonly [C in RequiredComponent]: IdentityRef<C> } & {
  readonly [C in OptionalComponent]?: IdentityRef<C>;
};

const schema = z.object({ roles: rolesSetting, existing: existingIdentitiesSettings.optional() });

export interface ClusterIdentitiesArgs extends z.input<typeof schema> {
  readonly azure: AzureArgs;
  readonly clusterName: string;
  readonly infraId: string;
  /** Must be a group in which none of these identities holds a role. */
  readonly resourceGroup: pulumi.Input<string>;
  readonly issuer: IssuerRef;
  readonly scopes: Readonly<Record<ScopeName, Scope>>;
  /** `controlPlaneOperator` for Private Link, `kms` for a vault key. */
  readonly optional?: readonly OptionalComponent[];
  /** Their identities exist, since the CRD requires them, but hold no role. */
  readonly disabledCapabilities?: readonly Capability[];
  /** Roles on things outside `scopes`, such as a vault key or a disk encryption set. */
  readonly extraGrants?: Readonly<Partial<Record<Component, readonly Grant[]>>>;
}

/** One identity for each part of a hosted cluster that talks to Azure, or the roles of such identities that exist. */
export class ClusterIdentities extends pulumi.ComponentResource {
  readonly refs: IdentityRefs;
  readonly clientIds: Readonly<Partial<Record<Component, pulumi.Output<string>>>>;

  constructor(name: string, args: ClusterIdentitiesArgs, opts?: pulumi.ComponentResourceOptions) {
    const components = [...REQUIRED_COMPONENTS, ...(args.optional ?? [])];
    const { roles, existing } = settingsOf(`ClusterIdentities(${name})`, schema, args, ({ existing }) =>
      existing ? under("existing", existingIdentityProblems(existing.workloadIdentities, components)) : [],
    );
    super("hypershift-azure:index:ClusterIdentities", name, {}, opts);
    const azure = azureContext(args.azure, this);
    const names = clusterNames(args.clusterName, args.infraId);

    let entra: AzureAd | undefined;
    const lookUp = (clientId: string): pulumi.Output<string> => {
      const { azuread, provider, inTenant } = (entra ??= azureAdFor(name, azure, this));
      return azuread.getServicePrincipalOutput({ clientId: inTenant(clientId) }, { parent: this, provider })
        .objectId;
    };
    const clientIdOf = (component: Component): pulumi.Output<string> => {
      const { slug } = IDENTITIES[component];
      const child = `${name}.${slug}`;
      const grants = (): Grant[] => this.grantsOf(child, component, { ...args, azure, roles });
      if (!existing) {
        const federation = { issuer: args.issuer, serviceAccounts: serviceAccountsOf(component) };
        const { resourceGroup } = args;
        const identity = {
          azure,
          resourceGroup,
          identityName: names.identity(slug),
          federation,
          grants: grants(),
        };
        return new WorkloadIdentity(child, identity, { parent: this }).clientId;
      }
      const clientId = clientIdsIn(existing.workloadIdentities)[component] ?? "";
      if (!existing.assignRoles) return pulumi.output(clientId);
      const principalId = existing.principalIds[component] ?? lookUp(clientId);
      return after(clientId, assignRoles(child, { principalId }, grants(), { parent: this }));
    };

    this.clientIds = Object.fromEntries(components.map((component) => [component, clientIdOf(component)]));
    this.refs = mapValues(this.clientIds, (clientId, component) => ({ component, clientId })) as IdentityRefs;
    this.registerOutputs();
  }

  private grantsOf(
    child: string,
    component: Component,
    args: ClusterIdentitiesArgs & { readonly azure: AzureContext },
  ): Grant[] {
    const facts: IdentityFacts = IDENTITIES[component];
    if (facts.capability && args.disabledCapabilities?.includes(facts.capability)) return [];
    const isNarrow = args.roles === "narrow";
    const builtIn = Object.entries(isNarrow ? NARROW_ROLES[component] : facts.roles).flatMap(
      ([role, scopes]) => scopes.map((scope) => grant(role as RoleKey, args.scopes[scope])),
    );
    const missing = isNarrow ? MISSING_ACTIONS[component] : undefined;
    const custom =
      missing &&
      customRole(
        child,
        {
          azure: args.azure,
          roleName: clusterNames(args.clusterName, args.infraId).identity(facts.slug),
          description: `What HyperShift's ${component} calls beyond its built-in role.`,
          actions: missing.actions,
          scopes: missing.scopes.map((scope) => args.scopes[scope]),
        },
        { parent: this },
      );
    return [...builtIn, ...(custom ?? []), ...(args.extraGrants?.[component] ?? [])];
  }
}
