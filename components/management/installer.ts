import { Job } from "@pulumi/kubernetes/batch/v1";
import { ServiceAccount } from "@pulumi/kubernetes/core/v1";
import { ClusterRoleBinding } from "@pulumi/kubernetes/rbac/v1";
import type * as pulumi from "@pulumi/pulumi";
import { OPERATOR } from "../../model/upstream/hypershift";
import {
  everyOperation,
  RBAC_GROUP,
  RESTRICTED_CONTAINER,
  RESTRICTED_POD_ANNOTATIONS,
} from "../kubernetes/objects";

const INSTALLER = "hypershift-installer";
const DEADLINE_MINUTES = 30;

/** Runs `hypershift install`. A Job's pod cannot change, so new arguments, and nothing else, run it again. */
export function installerJob(
  name: string,
  { image, flags }: { readonly image: pulumi.Input<string>; readonly flags: pulumi.Output<string[]> },
  opts: { readonly parent: pulumi.Resource; readonly dependsOn: pulumi.Resource[] },
): Job {
  const place = { name: INSTALLER, namespace: OPERATOR.namespace };
  const account = new ServiceAccount(`${name}.installer`, { metadata: place }, opts);
  // The installer grants the operator nearly every permission, and RBAC requires it to hold them itself.
  const binding = new ClusterRoleBinding(
    `${name}.installer`,
    {
      metadata: { name: INSTALLER },
      roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: "cluster-admin" },
      subjects: [{ kind: "ServiceAccount", ...place }],
    },
    { ...opts, dependsOn: [account] },
  );
  const container = {
    name: "install",
    image,
    command: [OPERATOR.binary],
    // Kubernetes expands $(NAME) in arguments unless the $ is doubled.
    args: flags.apply((all) => ["install", ...all.map((flag) => flag.split("$").join("$$"))]),
    resources: { requests: { cpu: "100m", memory: "256Mi" } },
    securityContext: RESTRICTED_CONTAINER,
    terminationMessagePolicy: "FallbackToLogsOnError",
  };
  return new Job(
    // Pulumi names the Job after this.
    `${name}-installer`,
    {
      metadata: { namespace: OPERATOR.namespace, annotations: { "pulumi.com/replaceUnready": "true" } },
      // No ttlSecondsAfterFinished: once the Job was gone, a refresh would have it run again.
      spec: {
        backoffLimit: 2,
        activeDeadlineSeconds: DEADLINE_MINUTES * 60,
        template: {
          metadata: { labels: { app: INSTALLER }, annotations: RESTRICTED_POD_ANNOTATIONS },
          spec: { serviceAccountName: INSTALLER, restartPolicy: "Never", containers: [container] },
        },
      },
    },
    {
      ...opts,
      dependsOn: [...opts.dependsOn, binding],
      customTimeouts: everyOperation(`${DEADLINE_MINUTES + 5}m`),
    },
  );
}
