import { RoleAssignment } from "@pulumi/azure-native/authorization";
import { FederatedIdentityCredential, UserAssignedIdentity } from "@pulumi/azure-native/managedidentity";
import * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { fitName, roleAssignmentName } from "../../model/azure/names";
import { when } from "../../model/schema/problem";
import { assignRoles, customRole, type Grant, grant } from "../identity/grants";
import { dnsLabel, flag, groupName, httpsUrl, matching, setOf } from "../../model/schema/fields";
import { settingsOf } from "../../model/schema/parse";
import {
  type AzureArgs,
  azureContext,
  azureOptions,
  newGroup,
  placedIn,
  type Scope,
  subscriptionScope,
} from "../azure/context";
import { after } from "../pulumi/outputs";
import { CREDENTIALS_PER_IDENTITY, NAME_LIMITS } from "../../model/upstream/azure";
import { CLOUDS } from "../../model/upstream/clouds";
import { subjectOf } from "../../model/upstream/identities";
import { GRANTING_ROLES, ROLES } from "../../model/upstream/roles";

const GITHUB_ISSUER = "https://token.actions.githubusercontent.com";

const environments = setOf(
  matching(/^[\w.-]{1,100}$/, "an environment's name; use letters, digits and _.-"),
  CREDENTIALS_PER_IDENTITY - 1,
);

const settings = z.strictObject({
  /** Created for the two identities. */
  resourceGroup: groupName,
  /** As the subjects of GitHub's tokens have it, letter case included. */
  repository: matching(/^[\w@-]+\/[\w.@-]+$/, "a GitHub repository; write it like acme/fleet"),
  /** The GitHub environments whose jobs may log in as each identity. */
  previewEnvironments: environments.default(["preview"]),
  updateEnvironments: environments.default(["update", "drift"]),
  /** The workspaces of the Pulumi Kubernetes Operator, which may then log in as the update identity. */
  operator: z
    .strictObject({ issuerUrl: httpsUrl, namespace: dnsLabel(), serviceAccount: dnsLabel() })
    .optional(),
  /** For `roles: narrow` and CredentialsRequests. Whoever can define a role and assign it can take any right. */
  customRoles: flag.default(false),
});

export interface PipelineIdentitiesArgs extends z.input<typeof settings> {
  readonly azure: AzureArgs;
  /** The resource IDs of the blob container that holds the stacks' state, and of the key that encrypts it. */
  readonly state?: { readonly containerId?: pulumi.Input<string>; readonly keyId?: pulumi.Input<string> };
}

interface Trust {
  readonly key: string;
  readonly issuer: string;
  readonly subject: string;
}

/**
 * The two identities as which a GitOps pipeline logs in, with no secret. One can read the subscription; the other
 * can also change it, and assign any role but those that assign roles.
 */
export class PipelineIdentities extends pulumi.ComponentResource {
  readonly previewClientId: pulumi.Output<string>;
  readonly updateClientId: pulumi.Output<string>;

  constructor(name: string, args: PipelineIdentitiesArgs, opts?: pulumi.ComponentResourceOptions) {
    const { azure: place, state = {}, ...given } = args;
    const own = settingsOf(`PipelineIdentities(${name})`, settings, given, sharedEnvironments);
    super("hypershift-azure:index:PipelineIdentities", name, {}, opts);
    const child = { parent: this };
    const azure = azureContext(place, this);
    const group = newGroup(name, azure, own.resourceGroup, child);
    const subscription = subscriptionScope(azure);

    const onState = (role: "blobReader" | "blobContributor"): Grant[] => [
      ...(state.containerId ? [grant(role, { key: "state", id: state.containerId })] : []),
      ...(state.keyId ? [grant("cryptoUser", { key: "key", id: state.keyId })] : []),
    ];
    const identity = (
      purpose: string,
      trusts: readonly Trust[],
      grants: readonly Grant[],
    ): UserAssignedIdentity => {
      const resourceName = fitName(`${name}-${purpose}`, NAME_LIMITS.identity);
      const made = new UserAssignedIdentity(
        `${name}.${purpose}`,
        { ...placedIn(azure, group.name), resourceName },
        azureOptions(child),
      );
      const holder = { resourceGroupName: group.name, resourceName: after(resourceName, [made]) };
      federate(`${name}.${purpose}`, holder, trusts, CLOUDS[azure.cloud].exchangeAudience, this);
      assignRoles(`${name}.${purpose}`, made, grants, child);
      return made;
    };
    const defining = {
      azure,
      roleName: `${name} role definer`,
      description: "Lets the pipeline define the clusters' custom roles.",
      actions: ["write", "delete"].map((verb) => `Microsoft.Authorization/roleDefinitions/${verb}`),
      scopes: [subscription],
    };

    const preview = identity("preview", githubTrusts(own.repository, own.previewEnvironments), [
      grant("reader", subscription),
      ...onState("blobReader"),
    ]);
    const update = identity(
      "update",
      [...githubTrusts(own.repository, own.updateEnvironments), ...operatorTrusts(own.operator)],
      [
        grant("contributor", subscription),
        ...onState("blobContributor"),
        ...(own.customRoles ? customRole(name, defining, child) : []),
      ],
    );
    letAssignRoles(`${name}.update`, update.principalId, subscription, this);

    this.previewClientId = preview.clientId;
    this.updateClientId = update.clientId;
    this.registerOutputs();
  }
}

type Settings = z.output<typeof settings>;

function sharedEnvironments({ previewEnvironments, updateEnvironments }: Settings): ReturnType<typeof when> {
  const previewing = previewEnvironments.map((environment) => environment.toLowerCase());
  return updateEnvironments.flatMap((environment) =>
    when(
      previewing.includes(environment.toLowerCase()),
      "updateEnvironments",
      `"${environment}" is among previewEnvironments too, so a pull request could update; give each its own`,
    ),
  );
}

function githubTrusts(repository: string, names: readonly string[]): Trust[] {
  return names.map((name) => ({
    key: `github-${name}`,
    issuer: GITHUB_ISSUER,
    subject: `repo:${repository}:environment:${name}`,
  }));
}

function operatorTrusts(operator: Settings["operator"]): Trust[] {
  if (!operator) return [];
  const subject = subjectOf({ namespace: operator.namespace, name: operator.serviceAccount });
  return [{ key: "operator", issuer: operator.issuerUrl, subject }];
}

function federate(
  name: string,
  identity: { readonly resourceGroupName: pulumi.Input<string>; readonly resourceName: pulumi.Input<string> },
  trusts: readonly Trust[],
  audience: string,
  parent: pulumi.Resource,
): void {
  let dependsOn: pulumi.Resource[] = [];
  for (const { key, issuer, subject } of trusts) {
    const federatedIdentityCredentialResourceName = fitName(key, NAME_LIMITS.federatedCredential);
    const credential = {
      ...identity,
      federatedIdentityCredentialResourceName,
      issuer,
      subject,
      audiences: [audience],
    };
    // Azure answers parallel writes under one identity with 409.
    dependsOn = [
      new FederatedIdentityCredential(`${name}.${key}`, credential, azureOptions({ parent, dependsOn })),
    ];
  }
}

/** The condition is the one that the portal offers as "all roles except privileged administrator roles". */
function letAssignRoles(
  name: string,
  principalId: pulumi.Output<string>,
  scope: Scope,
  parent: pulumi.Resource,
): void {
  const role = ROLES.rbacAdministrator.id;
  const barred = GRANTING_ROLES.map(({ id }) => id).join(", ");
  const clause = (verb: string, source: string): string =>
    `((!(ActionMatches{'Microsoft.Authorization/roleAssignments/${verb}'})) OR ` +
    `(@${source}[Microsoft.Authorization/roleAssignments:RoleDefinitionId] ForAnyOfAllValues:GuidNotEquals {${barred}}))`;
  new RoleAssignment(
    `${name}.rbacAdministrator.${scope.key}`,
    {
      roleAssignmentName: pulumi
        .all([scope.id, principalId])
        .apply((parts) => roleAssignmentName(...parts, role)),
      scope: scope.id,
      principalId,
      principalType: "ServicePrincipal",
      roleDefinitionId: pulumi.interpolate`${scope.id}/providers/Microsoft.Authorization/roleDefinitions/${role}`,
      condition: `${clause("write", "Request")} AND ${clause("delete", "Resource")}`,
      conditionVersion: "2.0",
    },
    azureOptions({ parent }),
  );
}
