/** Azure's built-in roles, under the names that `az role definition list` gives them. */

export interface BuiltInRole {
  readonly name: string;
  readonly id: string;
}

const ARO = "Azure Red Hat OpenShift";

export const ROLES = {
  aroCloudController: { name: `${ARO} Cloud Controller Manager`, id: "a1f96423-95ce-4224-ab27-4e3dc72facd4" },
  aroIngress: { name: `${ARO} Cluster Ingress Operator`, id: "0336e1d3-7a87-462b-b6db-342b63f7802c" },
  aroImageRegistry: { name: `${ARO} Image Registry Operator`, id: "8b32b316-c2f5-4ddf-b05b-83dacd2d08b5" },
  aroDisk: { name: `${ARO} Disk Storage Operator`, id: "5b7237c5-45e1-49d6-bc18-a1f62f400748" },
  aroFile: { name: `${ARO} File Storage Operator`, id: "0d7aedc0-15fd-4a67-a412-efad370c947e" },
  aroNetwork: { name: `${ARO} Network Operator`, id: "be7a6435-15ae-4171-8f30-4a343eff9e8f" },
  aroClusterApi: {
    name: `${ARO} Hosted Control Planes Cluster API Provider`,
    id: "88366f10-ed47-4cc0-9fab-c8a06148393e",
  },
  aroControlPlane: {
    name: `${ARO} Hosted Control Planes Control Plane Operator`,
    id: "fc0c873f-45e9-4d0d-a7d1-585aab30c6ed",
  },
  owner: { name: "Owner", id: "8e3af657-a8ff-443c-a75c-2fe8c4bcb635" },
  contributor: { name: "Contributor", id: "b24988ac-6180-42a0-ab88-20f7382dd24c" },
  reader: { name: "Reader", id: "acdd72a7-3385-48ef-bd42-f606fba81ae7" },
  accessAdministrator: { name: "User Access Administrator", id: "18d7d88d-d35e-4fb5-a5c3-7773c20a72d9" },
  rbacAdministrator: {
    name: "Role Based Access Control Administrator",
    id: "f58310d9-a9f6-439a-9e8d-f62e7b41a168",
  },
  networkContributor: { name: "Network Contributor", id: "4d97b98b-1d4f-4787-a291-c67834d212e7" },
  dnsZoneContributor: { name: "DNS Zone Contributor", id: "befefa01-2a29-4197-83a8-272ff33ce314" },
  privateDnsZoneContributor: {
    name: "Private DNS Zone Contributor",
    id: "b12aa53e-6015-4669-85d0-8515ebb3ae7f",
  },
  identityOperator: { name: "Managed Identity Operator", id: "f1a07417-d97a-45cb-824c-7a7467783830" },
  cryptoUser: { name: "Key Vault Crypto User", id: "12338af0-0e69-4776-bea7-57ae8d297424" },
  cryptoOfficer: { name: "Key Vault Crypto Officer", id: "14b46e9e-c2b7-41b4-b07b-48a6ebf60603" },
  secretsUser: { name: "Key Vault Secrets User", id: "4633458b-17de-408a-b874-0445c86b69e6" },
  blobContributor: { name: "Storage Blob Data Contributor", id: "ba92f5b4-2d11-453d-a403-e96b0029c9fe" },
  blobReader: { name: "Storage Blob Data Reader", id: "2a2b9908-6ea1-4ae2-8e65-a410df84e7d1" },
  acrPull: { name: "AcrPull", id: "7f951dda-4ed3-4680-a7ca-43fe172d538d" },
  repositoryReader: {
    name: "Container Registry Repository Reader",
    id: "b93aa761-3e63-49ed-ac28-beffa264f7ac",
  },
} as const satisfies Record<string, BuiltInRole>;

export type RoleKey = keyof typeof ROLES;

/** Finds a role by display name, GUID or role definition ID. */
export function findRole(nameOrId: string): BuiltInRole | undefined {
  const wanted = nameOrId.toLowerCase().split("/").at(-1);
  return Object.values(ROLES).find((role) => role.id === wanted || role.name.toLowerCase() === wanted);
}

/** The roles that can write role assignments. */
export const GRANTING_ROLES = [ROLES.owner, ROLES.accessAdministrator, ROLES.rbacAdministrator] as const;

export const ASSIGN_ROLES_ACTION = "Microsoft.Authorization/roleAssignments/write";

/** Scale from zero needs this action. It exists only at subscription scope, and reads no user data. */
export const LIST_VM_SIZES_ACTION = "Microsoft.Compute/skus/read";
