/**
 * The kubelet's registry plugin uses the machine's identity only if its config sets `useManagedIdentityExtension`,
 * which HyperShift does for ARO alone. This gives the plugin a config of its own. It has not run on a node.
 */
import { manifestText } from "../../openshift/manifests";
import type { Cloud } from "../../upstream/clouds";
import { ACR_PLUGIN } from "../../upstream/workloads";

const CONFIG_FILE = "/etc/kubernetes/acr-node-identity.json";

export function pullMachineConfig(cloud: Cloud, tenantId: string, identityId: string): string {
  const config = { cloud, tenantId, useManagedIdentityExtension: true, userAssignedIdentityID: identityId };
  const plugins = {
    apiVersion: "kubelet.config.k8s.io/v1",
    kind: "CredentialProviderConfig",
    providers: [{ ...ACR_PLUGIN.entry, args: [CONFIG_FILE] }],
  };
  const files = [file(CONFIG_FILE, JSON.stringify(config)), file(ACR_PLUGIN.listedIn, manifestText(plugins))];
  return manifestText({
    apiVersion: "machineconfiguration.openshift.io/v1",
    kind: "MachineConfig",
    // Machine configs merge in the order of their names, and the last to write a path wins.
    metadata: {
      name: "99-acr-node-identity",
      labels: { "machineconfiguration.openshift.io/role": "worker" },
    },
    spec: { config: { ignition: { version: "3.2.0" }, storage: { files } } },
  });
}

function file(path: string, text: string): object {
  const source = `data:text/plain;charset=utf-8;base64,${Buffer.from(text).toString("base64")}`;
  return { path, mode: 0o644, overwrite: true, contents: { source } };
}
