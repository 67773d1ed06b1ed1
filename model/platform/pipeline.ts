/** The identities of a GitOps pipeline. */
import { z } from "zod";
import { groupName, guid } from "../azure/fields";
import { dnsLabel } from "../openshift/fields";
import { flag, httpsUrl, matching, setOf } from "../schema/fields";
import { type Problem, when } from "../schema/problem";
import { input, plain } from "../schema/setting";
import { CREDENTIALS_PER_IDENTITY } from "../upstream/azure";

const environments = setOf(
  matching(/^[\w.-]{1,100}$/, "an environment's name; use letters, digits and _.-"),
  CREDENTIALS_PER_IDENTITY - 1,
);

export const pipelineSettings = z.strictObject({
  resourceGroup: input(groupName, "The resource group to create for the two identities."),
  repository: input(
    matching(/^[\w@-]+\/[\w.@-]+$/, "a GitHub repository; write it like acme/fleet"),
    "The repository as the subjects of GitHub's tokens name it, letter case included.",
  ),
  previewEnvironments: plain(
    environments.default(["preview"]),
    "The GitHub environments whose jobs may log in as the preview identity.",
  ),
  updateEnvironments: plain(
    environments.default(["update", "drift"]),
    "The GitHub environments whose jobs may log in as the update identity.",
  ),
  otherSubscriptions: plain(
    setOf(guid, 100).default([]),
    "Further subscriptions of the tenant, on which the identities get the same roles as on their own.",
  ),
  operator: plain(
    z
      .strictObject({
        issuerUrl: input(httpsUrl, "The service account issuer of the cluster that runs the workspaces."),
        namespace: input(dnsLabel(), "The workspaces' namespace."),
        serviceAccount: input(dnsLabel(), "The workspaces' service account."),
      })
      .optional(),
    "The workspaces of the Pulumi Kubernetes Operator, which may then log in as the update identity.",
  ),
  customRoles: plain(
    flag.default(false),
    "Whether the update identity may define custom roles, as `roles: narrow` and CredentialsRequests need. Whoever can define a role and assign it can take any right.",
  ),
});
export type PipelineSettings = z.output<typeof pipelineSettings>;

export function pipelineProblems({ previewEnvironments, updateEnvironments }: PipelineSettings): Problem[] {
  const previewing = previewEnvironments.map((environment) => environment.toLowerCase());
  return updateEnvironments.flatMap((environment) =>
    when(
      previewing.includes(environment.toLowerCase()),
      "updateEnvironments",
      `"${environment}" is among previewEnvironments too, so a pull request could update; give each its own`,
    ),
  );
}
