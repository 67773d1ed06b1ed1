import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { clusterNames } from "../../model/azure/names";
import { under } from "../../model/schema/problem";
import { customRole, type Grant } from "../identity/grants";
import { WorkloadIdentity } from "../identity/workload-identity";
import { settingsOf } from "../../model/schema/parse";
import { azureContext, type AzureContext, type Scope } from "../azure/context";
import { textSecret } from "../kubernetes/objects";
import { CLIENT_ID_ENTRY } from "../../model/upstream/workloads";
import {
  grantOf,
  type NamedScopes,
  scopeOf,
  unknownScopeProblems,
} from "../../model/cluster/workloads/access";
import { type GuestObject, inNamespace, type WorkloadRefs } from "./guest";
import { type Answer, planRequests, scopesIn } from "../../model/cluster/workloads/request-plan";
import { sourcesSetting } from "../../model/cluster/workloads/settings";

export interface CredentialsRequestsArgs extends WorkloadRefs {
  /** Files and folders, from the program's folder. */
  readonly sources: z.input<typeof sourcesSetting>;
  /** A request gets its rights on `managedGroup` unless its settings say otherwise. */
  readonly scopes: NamedScopes & { readonly managedGroup: Scope };
  /** How messages name `sources`. */
  readonly settingPath?: string;
}

type Context = CredentialsRequestsArgs & { readonly azure: AzureContext };

/**
 * Answers operators' CredentialsRequests, as ccoctl and the cloud credential operator do elsewhere: each gets
 * an identity with the rights that it asks for, and a Secret that tells its pods how to log in with their token.
 */
export class CredentialsRequests extends pulumi.ComponentResource {
  /** By `NAMESPACE/SECRET`. */
  readonly identities: Record<string, WorkloadIdentity> = {};
  /** The Secrets, for `guestManifests`. */
  readonly objects: GuestObject[] = [];

  constructor(name: string, args: CredentialsRequestsArgs, opts?: pulumi.ComponentResourceOptions) {
    const { settingPath = `CredentialsRequests(${name}).sources` } = args;
    const sources = settingsOf(settingPath, sourcesSetting, args.sources, (own) => [
      ...planRequests(own).problems,
      ...unknownScopeProblems(scopesIn(own), args.scopes),
    ]);
    super("hypershift-azure:index:CredentialsRequests", name, {}, opts);
    const context = { ...args, azure: azureContext(args.azure, this) };
    const { answers, warnings } = planRequests(sources);
    for (const { path, message } of under(settingPath, warnings)) void pulumi.log.warn(`${path}: ${message}`);

    for (const [key, answer] of answers) {
      // Named for the Secret alone, so that renaming a request or moving its file replaces nothing.
      const child = `${name}.${answer.secret.name}@${answer.secret.namespace}`;
      const identity = (this.identities[key] = this.identityFor(child, answer, context));
      this.objects.push(this.secretFor(child, answer, identity, context));
    }
    this.registerOutputs();
  }

  private identityFor(child: string, answer: Answer, context: Context): WorkloadIdentity {
    const { azure, identityLocation: location = azure.location, resourceGroup, issuer } = context;
    const { namespace, name } = answer.secret;
    // Neither part can hold an underscore, so no two Secrets give one name.
    const identityName = clusterNames(context.clusterName, context.infraId).identity(`${namespace}_${name}`);
    const serviceAccounts = answer.serviceAccounts.map((account) => ({ namespace, name: account }));
    return new WorkloadIdentity(
      child,
      {
        azure: { ...azure, location },
        resourceGroup,
        identityName,
        federation: { issuer, serviceAccounts, audience: answer.audience },
        grants: this.grantsFor(child, identityName, answer, context),
      },
      { parent: this },
    );
  }

  private grantsFor(child: string, roleName: string, answer: Answer, context: Context): Grant[] {
    const { actions, dataActions, secret } = answer;
    const scopes = answer.scopes.flatMap((scope) => scopeOf(scope, context.scopes) ?? []);
    const bound = answer.roles.flatMap((guid) => scopes.map((scope) => grantOf(guid, scope)));
    if (actions.length + dataActions.length === 0) return bound;
    const description = `What the CredentialsRequest for ${secret.namespace}/${secret.name} asks for.`;
    const role = { azure: context.azure, roleName, description, actions, dataActions, scopes };
    return [...bound, ...customRole(child, role, { parent: this })];
  }

  private secretFor(
    child: string,
    { secret, tokenPath }: Answer,
    { clientId }: WorkloadIdentity,
    { azure, guest }: Context,
  ): GuestObject {
    const type = "Opaque";
    const entries = {
      [CLIENT_ID_ENTRY]: clientId,
      azure_tenant_id: azure.tenantId,
      azure_subscription_id: azure.subscriptionId,
      azure_region: azure.location,
      azure_federated_token_file: tokenPath,
    };
    if (guest)
      textSecret(child, { ...secret, type, entries }, inNamespace(child, secret.namespace, guest, this));
    return { apiVersion: "v1", kind: "Secret", metadata: secret, type, stringData: entries };
  }
}
