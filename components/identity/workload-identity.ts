import {
  FederatedIdentityCredential,
  getUserAssignedIdentity,
  UserAssignedIdentity,
} from "@pulumi/azure-native/managedidentity";
import * as pulumi from "@pulumi/pulumi";
import { fitName } from "../../model/azure/names";
import { when } from "../../model/schema/problem";
import { partsOf, RESOURCE_TYPES } from "../../model/azure/resource-id";
import { refuse } from "../pulumi/errors";
import { type AzureArgs, azureContext, azureId, azureOptions, placedIn } from "../azure/context";
import { after, keptInPreview } from "../pulumi/outputs";
import { CREDENTIALS_PER_IDENTITY, NAME_LIMITS } from "../../model/upstream/azure";
import { type ServiceAccountName, subjectOf, TOKEN_AUDIENCE } from "../../model/upstream/identities";
import { assignRoles, type Grant } from "./grants";

export interface IssuerRef {
  /** Used byte for byte. */
  readonly url: pulumi.Input<string>;
}

export interface Federation {
  readonly issuer: IssuerRef;
  readonly serviceAccounts: readonly ServiceAccountName[];
  /** `openshift` when omitted, as OpenShift's own components ask for. */
  readonly audience?: string;
}

export interface WorkloadIdentityArgs {
  readonly azure: AzureArgs;
  readonly resourceGroup: pulumi.Input<string>;
  /** Its name in Azure. A change replaces it. */
  readonly identityName: string;
  /** Who may log in as it. Omit it for an identity that is attached to machines. */
  readonly federation?: Federation;
  readonly grants?: readonly Grant[];
}

/** A user-assigned identity, the service accounts that may log in as it, and its roles. */
export class WorkloadIdentity extends pulumi.ComponentResource {
  readonly identity: UserAssignedIdentity;
  readonly resourceId: pulumi.Output<string>;
  readonly principalId: pulumi.Output<string>;
  /** Waits for the credentials and roles, so that whatever uses it is created after them and deleted before them. */
  readonly clientId: pulumi.Output<string>;

  constructor(name: string, args: WorkloadIdentityArgs, opts?: pulumi.ComponentResourceOptions) {
    const subjects = new Map(
      args.federation?.serviceAccounts.map((account) => [subjectOf(account), account]),
    );
    refuse(
      when(
        subjects.size > CREDENTIALS_PER_IDENTITY,
        `WorkloadIdentity(${name}).federation.serviceAccounts`,
        `names ${subjects.size} accounts, but Azure allows an identity ${CREDENTIALS_PER_IDENTITY} federated credentials; split them over several identities`,
      ),
    );
    super("hypershift-azure:index:WorkloadIdentity", name, {}, opts);
    const azure = azureContext(args.azure, this);
    const { resourceGroup, federation } = args;

    this.identity = new UserAssignedIdentity(
      name,
      { ...placedIn(azure, resourceGroup), resourceName: args.identityName },
      azureOptions({ parent: this }),
    );
    const identityName = after(args.identityName, [this.identity]);
    this.resourceId = azureId(azure, resourceGroup, RESOURCE_TYPES.identity, identityName);
    this.principalId = this.read("principalId");

    const credentials: pulumi.Resource[] = [];
    for (const [subject, account] of subjects) {
      const credential = new FederatedIdentityCredential(
        `${name}.${account.namespace}.${account.name}`,
        {
          resourceGroupName: resourceGroup,
          resourceName: identityName,
          federatedIdentityCredentialResourceName: fitName(
            `${account.namespace}_${account.name}`,
            NAME_LIMITS.federatedCredential,
          ),
          issuer: federation?.issuer.url ?? "",
          subject,
          audiences: [federation?.audience ?? TOKEN_AUDIENCE],
        },
        // Azure answers parallel writes under one identity with 409.
        azureOptions({ parent: this, dependsOn: credentials.slice(-1) }),
      );
      credentials.push(credential);
    }
    const assignments = assignRoles(name, this, args.grants ?? [], { parent: this });

    this.clientId = after(this.read("clientId"), [...credentials, ...assignments]);
    this.registerOutputs();
  }

  private read(key: "clientId" | "principalId"): pulumi.Output<string> {
    return keptInPreview(this.identity, this.identity[key], async (id) => {
      const { resourceGroup: resourceGroupName, name: resourceName } = partsOf(id);
      return (await getUserAssignedIdentity({ resourceGroupName, resourceName }, { parent: this }))[key];
    });
  }
}
