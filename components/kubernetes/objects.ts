import { Secret } from "@pulumi/kubernetes/core/v1";
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../../model/schema/objects";

export interface ClusterAccess {
  /** The kubeconfig's content. The ambient one when omitted. */
  readonly kubeconfig?: pulumi.Input<string>;
  /** The kubeconfig's current context when omitted. */
  readonly context?: string;
}

/** A provider that survives a new CA or API address, and that updates Secrets in place instead of deleting them first. */
export function kubernetesProvider(
  name: string,
  clusterIdentifier: string,
  { kubeconfig, context }: ClusterAccess,
  opts?: pulumi.ResourceOptions,
): Provider {
  return new Provider(
    name,
    {
      kubeconfig: kubeconfig === undefined ? undefined : pulumi.secret(kubeconfig),
      context,
      clusterIdentifier,
      enableSecretMutable: true,
      enableConfigMapMutable: true,
    },
    opts,
  );
}

export interface SecretArgs {
  readonly name: string;
  readonly namespace: string;
  readonly type?: string;
  readonly entries: Readonly<Record<string, pulumi.Input<string> | undefined>>;
}

/** Uses `data`, because server-side apply never removes an entry that was written as `stringData`. */
export function textSecret(
  child: string,
  { name, namespace, type, entries }: SecretArgs,
  opts: pulumi.CustomResourceOptions,
): Secret {
  const data = mapValues(entries, (text: pulumi.Input<string>) =>
    pulumi.secret(text).apply((known) => Buffer.from(known).toString("base64")),
  );
  return new Secret(child, { metadata: { name, namespace }, type, data }, opts);
}

/** The annotation with which an apply takes over fields that another manager owns. */
export const PATCH_FORCE = { "pulumi.com/patchForce": "true" };

export const RBAC_GROUP = "rbac.authorization.k8s.io";

/** The annotations that make the provider wait for these states, and let a finalizer work on what it owns. */
export function lifecycleAnnotations(
  states: readonly pulumi.Input<string>[],
): Record<string, pulumi.Input<string>> {
  return {
    ...(states.length > 0 && { "pulumi.com/waitFor": pulumi.jsonStringify(states) }),
    // The operator writes whole objects back, and so comes to own some of our fields.
    ...PATCH_FORCE,
    "pulumi.com/deletionPropagationPolicy": "background",
  };
}

export function everyOperation(timeout: string): pulumi.CustomTimeouts {
  return { create: timeout, update: timeout, delete: timeout };
}

/** Without this a pod whose account may use every constraint gets `anyuid`, and no user ID. */
export const RESTRICTED_POD_ANNOTATIONS = { "openshift.io/required-scc": "restricted-v2" };

/** OpenShift's restricted constraints. They assign the user ID, so none is set. */
export const RESTRICTED_CONTAINER = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ["ALL"] },
  readOnlyRootFilesystem: true,
  runAsNonRoot: true,
  seccompProfile: { type: "RuntimeDefault" },
};
