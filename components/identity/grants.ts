import { getRoleDefinition, RoleAssignment, RoleDefinition } from "@pulumi/azure-native/authorization";
import * as pulumi from "@pulumi/pulumi";
import { roleAssignmentName, roleDefinitionGuid } from "../../model/azure/names";
import { parseResourceId, subscriptionScopeOf } from "../../model/azure/resource-id";
import { type Late, whenKnown } from "../../model/schema/pending";
import { type RoleKey, ROLES } from "../../model/upstream/roles";
import { type AzureContext, azureOptions } from "../azure/context";
import { propagated } from "../azure/propagation";
import { subscriptionScope } from "../azure/scopes";
import type { Scope } from "../pulumi/inputs";
import { after } from "../pulumi/outputs";
import { distinctGrants } from "./distinct-grants";

/** A built-in or custom role. */
export interface RoleRef {
  /** Names the assignment in Pulumi. Never change it. */
  readonly key: string;
  /** The GUID of the role definition. */

  readonly guid: pulumi.Input<string>;
}

/** A role on a scope. */
export interface Grant {
  /** The role to assign. */
  readonly role: RoleRef;
  /** Where to assign it. */
  readonly scope: Scope;
}

/** A built-in role on a scope. */
export function grant(role: RoleKey, scope: Scope): Grant {
  return { role: { key: role, guid: ROLES[role].id }, scope };
}

export interface Principal {
  readonly principalId: pulumi.Input<string>;
  readonly principalType?: Late<"User" | "Group" | "ServicePrincipal">;
}

/** Assigns each role once on each scope, since Azure refuses a second such assignment under any name. */
export function assignRoles(
  name: string,
  // The SDK's own default is User, with which a new identity is not found.
  { principalId, principalType = "ServicePrincipal" }: Principal,
  grants: readonly Grant[],
  opts: pulumi.CustomResourceOptions,
): RoleAssignment[] {
  return [...distinctGrants(name, grants)].map(([key, { role, scope }]) => {
    const roleDefinitionId = pulumi.all([scope.id, role.guid]).apply(([id, guid]) => {
      const subscriptionId = parseResourceId(id)?.subscriptionId;
      const prefix = subscriptionId ? `/subscriptions/${subscriptionId}` : "";
      return `${prefix}/providers/Microsoft.Authorization/roleDefinitions/${guid}`;
    });
    const assignmentName = pulumi
      .all([scope.id, principalId, role.guid])
      .apply((parts) => roleAssignmentName(...parts));
    // Tells policy that this `User` is meant, and is not the SDK's default.
    const description = whenKnown(principalType, (type) =>
      type === "User" ? "A person named in the stack's settings." : undefined,
    );
    return new RoleAssignment(
      `${name}.${key}`,
      {
        roleAssignmentName: assignmentName,
        scope: scope.id,
        principalId,
        principalType,
        roleDefinitionId,
        description,
      },
      azureOptions(opts),
    );
  });
}

export interface CustomRoleArgs {
  readonly azure: AzureContext;
  /** Unique in the subscription. */
  readonly roleName: string;
  readonly description: string;
  readonly actions: readonly string[];
  readonly dataActions?: readonly string[];
  readonly scopes: readonly Scope[];
}

/** Defines a role, and returns its grants on `scopes`. */
export function customRole(name: string, args: CustomRoleArgs, opts: pulumi.CustomResourceOptions): Grant[] {
  const { subscriptionId } = args.azure;
  const guid = subscriptionId.apply((id) => roleDefinitionGuid(id, args.roleName));
  const subscription = subscriptionScope(args.azure).id;
  // Whole subscriptions, because Azure refuses to drop an assignable scope that still has an assignment.
  const assignableScopes = pulumi
    .all([subscription, ...args.scopes.map(({ id }) => id)])
    .apply((ids) => [...new Set(ids.map((id) => subscriptionScopeOf(id).toLowerCase()))]);
  const definition = new RoleDefinition(
    `${name}.role`,
    {
      roleDefinitionId: guid,
      // A role's name must be unique in the whole tenant.
      roleName: pulumi.interpolate`${args.roleName} (${subscriptionId})`,
      description: args.description,
      roleType: "CustomRole",
      scope: subscription,
      assignableScopes,
      permissions: [{ actions: [...args.actions], dataActions: [...(args.dataActions ?? [])] }],
    },
    azureOptions(opts),
  );
  // The provider does not retry an assignment that Azure refuses with RoleDefinitionDoesNotExist.
  const spread = propagated(
    [definition.updatedOn],
    pulumi.all([guid, subscription]).apply(([roleDefinitionId, scope]) => ({ roleDefinitionId, scope })),
    (role) => getRoleDefinition(role, { parent: definition }),
  );
  const assignable = after(
    pulumi.all([guid, spread]).apply(([id]) => id),
    [definition],
  );
  return args.scopes.map((scope) => ({ role: { key: "custom", guid: assignable }, scope }));
}
