import { ConfigMap, Secret } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import type { ControlPlaneSettings } from "../../model/cluster/control-plane/settings";
import { OLD_PUBLIC_KEY_ENTRY, SIGNING_KEY_ENTRY } from "../../model/upstream/hypershift";
import { checkedPullSecret, registrySecret, textSecret } from "../kubernetes/objects";
import { readyResources } from "../pulumi/outputs";
import type { HostedClusterRefs } from "./hosted-cluster-args";

interface Named {
  readonly name: string;
}

export interface ClusterObjects {
  readonly pullSecret: Named;
  readonly signingKey: Named;
  /** The active etcd key. */
  readonly etcdKey?: Named;
  readonly previousEtcdKey?: Named;
  readonly sshKey?: Named;
  readonly trustBundle?: Named;
  readonly resources: readonly pulumi.Resource[];
}

/** The Secrets and ConfigMap that a HostedCluster names. They lack the labels by which the operator would adopt them. */
export function clusterObjects(
  name: string,
  { namespace, sshKey, trustBundle }: ControlPlaneSettings,
  refs: HostedClusterRefs,
  parent: pulumi.Resource,
): ClusterObjects {
  const { clusterName, issuer, etcdKey } = refs;
  const opts = { parent, dependsOn: readyResources(refs.operator) };
  const resources: pulumi.Resource[] = [];
  const add = (
    objectName: string,
    create: (metadata: Named & { namespace: string }) => pulumi.Resource,
  ): Named => {
    resources.push(create({ name: objectName, namespace }));
    return { name: objectName };
  };

  const pullSecret = checkedPullSecret(`HostedCluster(${name}).pullSecret`, refs.pullSecret);
  const signing = { [SIGNING_KEY_ENTRY]: issuer.signingKey, [OLD_PUBLIC_KEY_ENTRY]: issuer.oldPublicKey };
  // Each generation is a Secret of its own, because editing one would overwrite the only copy of the old key.
  const etcdKeys = Object.entries(etcdKey.type === "aescbc" ? etcdKey.keys : {}).map(([generation, key]) =>
    add(
      `${clusterName}-etcd-encryption-key${generation === "1" ? "" : `-${generation}`}`,
      (metadata) =>
        new Secret(`${name}.etcd-key-${generation}`, { metadata, data: { key: pulumi.secret(key) } }, opts),
    ),
  );
  return {
    pullSecret: add(`${clusterName}-pull-secret`, (place) =>
      registrySecret(`${name}.pull-secret`, place, pullSecret, opts),
    ),
    // Upstream's name, which has no separator. It waits for the documents, so that no key signs before it is published.
    signingKey: add(`${clusterName}sa-token-issuer-key`, (place) =>
      textSecret(
        `${name}.signing-key`,
        { ...place, entries: signing },
        { parent, dependsOn: readyResources(refs.operator, issuer) },
      ),
    ),
    etcdKey: etcdKeys.at(-1),
    previousEtcdKey: etcdKeys.at(-2),
    sshKey: sshKey
      ? add(`${clusterName}-ssh-key`, (place) =>
          textSecret(`${name}.ssh-key`, { ...place, entries: { "id_rsa.pub": sshKey } }, opts),
        )
      : undefined,
    trustBundle: trustBundle
      ? add(
          `${clusterName}-user-ca-bundle`,
          (metadata) =>
            new ConfigMap(`${name}.trust-bundle`, { metadata, data: { "ca-bundle.crt": trustBundle } }, opts),
        )
      : undefined,
    resources,
  };
}
