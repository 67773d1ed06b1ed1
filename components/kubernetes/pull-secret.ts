import type { Secret } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import { pullSecretError, tidyPullSecret } from "../../model/openshift/pull-secret";
import { textSecret } from "./objects";
import { checked } from "../pulumi/outputs";

export function checkedPullSecret(path: string, pullSecret: pulumi.Input<string>): pulumi.Output<string> {
  return pulumi.secret(checked(path, pullSecret ?? "", pullSecretError).apply(tidyPullSecret));
}

export function registrySecret(
  child: string,
  place: { readonly name: string; readonly namespace: string },
  pullSecret: pulumi.Output<string>,
  opts: pulumi.CustomResourceOptions,
): Secret {
  const entries = { ".dockerconfigjson": pullSecret };
  return textSecret(child, { ...place, type: "kubernetes.io/dockerconfigjson", entries }, opts);
}
