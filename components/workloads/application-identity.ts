import { ServiceAccountPatch } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { clusterNames } from "../../model/azure/names";
import type { Grant } from "../identity/grants";
import { WorkloadIdentity } from "../identity/workload-identity";
import { settingsIn, settingsOf } from "../../model/schema/parse";
import { azureContext } from "../azure/context";
import { PATCH_FORCE } from "../kubernetes/objects";
import { WEBHOOK } from "../../model/upstream/workloads";
import { grantOf, roleGuidOf, scopeOf, unknownScopeProblems } from "../../model/cluster/workloads/access";
import { type GuestObject, inNamespace, type WorkloadRefs } from "./guest";
import { scopesOfApplication } from "../../model/cluster/workloads/rules";
import { applicationSettings } from "../../model/cluster/workloads/settings";

export interface ApplicationIdentityArgs extends z.input<typeof applicationSettings>, WorkloadRefs {
  /** Part of the identity's name, so a change replaces it. The component's own name when omitted. */
  readonly applicationName?: string;
  /** Besides `roles`: those on things that the same program creates. */
  readonly grants?: readonly Grant[];
}

/** An Azure identity for the pods that run as one service account and are labelled `azure.workload.identity/use`. */
export class ApplicationIdentity extends pulumi.ComponentResource {
  readonly identity: WorkloadIdentity;
  /** The ServiceAccount, for `guestManifests`. */
  readonly objects: readonly GuestObject[];

  constructor(name: string, args: ApplicationIdentityArgs, opts?: pulumi.ComponentResourceOptions) {
    const { namespace, serviceAccount, roles } = settingsOf(
      `ApplicationIdentity(${name})`,
      applicationSettings,
      settingsIn(applicationSettings, args),
      (own) => unknownScopeProblems(scopesOfApplication(own), args.scopes),
    );
    super("hypershift-azure:index:ApplicationIdentity", name, {}, opts);
    const azure = azureContext(args.azure, this);
    const { applicationName = name, identityLocation: location = azure.location, issuer, guest } = args;
    const account = { name: serviceAccount, namespace };
    const grants = roles.flatMap(({ role, scope }) => {
      const [guid, place] = [roleGuidOf(role), scopeOf(scope, args.scopes)];
      return guid && place ? [grantOf(guid, place)] : [];
    });

    this.identity = new WorkloadIdentity(
      name,
      {
        azure: { ...azure, location },
        resourceGroup: args.resourceGroup,
        identityName: clusterNames(args.clusterName, args.infraId).identity(`app-${applicationName}`),
        federation: { issuer, serviceAccounts: [account], audience: WEBHOOK.audience },
        grants: [...grants, ...(args.grants ?? [])],
      },
      { parent: this },
    );

    const annotations = {
      [WEBHOOK.clientIdAnnotation]: this.identity.clientId,
      [WEBHOOK.tenantIdAnnotation]: azure.tenantId,
    };
    this.objects = [{ apiVersion: "v1", kind: "ServiceAccount", metadata: { ...account, annotations } }];
    if (guest) {
      // A patch, since the account often comes with a chart. Forced, to take over from an identity that it replaces.
      new ServiceAccountPatch(
        `${name}.${namespace}.${serviceAccount}`,
        { metadata: { ...account, annotations: { ...annotations, ...PATCH_FORCE } } },
        inNamespace(`${name}.${namespace}`, namespace, guest, this),
      );
    }
    this.registerOutputs();
  }
}
