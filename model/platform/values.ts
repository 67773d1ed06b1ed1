/** A platform's values, checked as their consumers will read them. A deployed stack may hold any that these rules refuse. */
import {
  accountNameProblems,
  rangeProblems,
  regionProblems,
  tagNameProblems,
  trustedIssuerProblems,
} from "../azure/rules";
import { imageProblems } from "../openshift/images";
import { known } from "../schema/pending";
import { type Problem, under } from "../schema/problem";
import type { PlatformSettings } from "./settings";

export function platformValueProblems({ location, cloud, tags, management }: PlatformSettings): Problem[] {
  const { operator, externalDns, privateLink, issuerUrl, etcdBackup, backup } = management;
  const subnet = privateLink?.natSubnet;
  return [
    ...regionProblems("location", location, cloud),
    ...tagNameProblems(tags),
    ...under("management", [
      ...trustedIssuerProblems("issuerUrl", issuerUrl),
      ...accountNameProblems("etcdBackup.storageAccount", etcdBackup?.storageAccount),
      ...(backup && backup.storage.type !== "existing"
        ? accountNameProblems("backup.storage.storageAccount", backup.storage.storageAccount)
        : []),
      ...rangeProblems({
        "privateLink.natSubnet.cidr": subnet?.type === "existing" ? undefined : subnet?.cidr,
      }),
      ...Object.entries({ operator, externalDns }).flatMap(([key, part]) =>
        part && "image" in part ? imageProblems(`${key}.image`, known(part.image)) : [],
      ),
    ]),
  ];
}
