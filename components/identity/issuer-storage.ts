import {
  Blob,
  BlobContainer,
  getStorageAccount,
  type StorageAccount,
  StorageAccountStaticWebsite,
} from "@pulumi/azure-native/storage";
import * as pulumi from "@pulumi/pulumi";
import type { IssuerSettings } from "../../model/cluster/identity/settings";
import { CLOUDS } from "../../model/upstream/clouds";
import { type AzureContext, azureOptions } from "../azure/context";
import { newStorageAccount } from "../azure/storage";
import { after, keptInPreview } from "../pulumi/outputs";
import { deployerRole } from "./deployer-role";
import { assignRoles, grant } from "./grants";
import { inPlaceBlob } from "./in-place-blob";

const CONTAINER = "oidc";
const WEBSITE_CONTAINER = "$web";

export interface IssuerStorageArgs {
  readonly azure: AzureContext;
  readonly resourceGroup: pulumi.Input<string>;
  readonly label: string;
  readonly settings: Exclude<IssuerSettings, { type: "existing" }>;
  readonly protect?: boolean;
}

export interface IssuerStorage {
  readonly url: pulumi.Output<string>;
  publish(child: string, path: string, content: pulumi.Output<string>): pulumi.Resource;
}

/** The storage account that serves an issuer's documents to anonymous readers. */
export function issuerStorage(name: string, args: IssuerStorageArgs, parent: pulumi.Resource): IssuerStorage {
  const { azure, resourceGroup, settings } = args;
  const isWebsite = settings.type === "website";
  const isInPlace = settings.publishing === "inPlace";
  const { account, scope, ...inAccount } = newStorageAccount(
    name,
    {
      azure,
      resourceGroup,
      label: `oidc${args.label}`,
      accountName: settings.storageAccount,
      allowBlobPublicAccess: !isWebsite,
      allowSharedKeyAccess: !isInPlace,
    },
    { parent, protect: args.protect },
  );
  const container = isWebsite
    ? new StorageAccountStaticWebsite(name, inAccount, azureOptions({ parent }))
    : new BlobContainer(
        name,
        { ...inAccount, containerName: CONTAINER, publicAccess: "Blob" },
        azureOptions({ parent }),
      );
  const knownName = after(isWebsite ? WEBSITE_CONTAINER : CONTAINER, [container]);
  const containerName = container instanceof BlobContainer ? knownName : container.containerName;
  const writers = settings.publishers.flatMap((publisher) =>
    assignRoles(`${name}.${publisher.principalId}`, publisher, [grant("blobContributor", scope)], { parent }),
  );
  if (isInPlace && settings.grantDeployer) {
    const containerId = pulumi.interpolate`${scope.id}/blobServices/default/containers/${knownName}`;
    writers.push(deployerRole(name, azure, containerId, parent));
  }
  // A website's host holds a zone label that only Azure knows.
  const issuerUrl = isWebsite
    ? readEndpoint(account, "web", parent)
    : pulumi.interpolate`https://${inAccount.accountName}.blob.${CLOUDS[azure.cloud].storageSuffix}/${CONTAINER}`;

  return {
    url: issuerUrl,
    publish(child, blobName, content) {
      if (isInPlace) {
        const url = pulumi.interpolate`${readEndpoint(account, "blob", parent)}/${containerName}/${blobName}`;
        // A website's documents are public on its own host alone.
        const publicUrl = isWebsite
          ? pulumi
              .all([url, issuerUrl])
              .apply(([blob, site]) => blob.replace(/[^/]+\/\$web/, new URL(site).host))
          : url;
        return inPlaceBlob(child, { url, publicUrl, content, writers }, parent);
      }
      const source = content.apply((text) => new pulumi.asset.StringAsset(text));
      return new Blob(
        child,
        { ...inAccount, containerName, blobName, contentType: "application/json", source },
        azureOptions({ parent }),
      );
    },
  };
}

function readEndpoint(
  account: StorageAccount,
  service: "web" | "blob",
  parent: pulumi.Resource,
): pulumi.Output<string> {
  const endpoints = keptInPreview(
    account,
    account.primaryEndpoints,
    async (resourceGroupName, accountName) => {
      return (await getStorageAccount({ resourceGroupName, accountName }, { parent })).primaryEndpoints;
    },
  );
  return endpoints.apply((all) => all[service].replace(/\/$/, ""));
}
