import type { Provider } from "@pulumi/kubernetes";
import { Namespace } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { ChangeGuard, deletionLock } from "../guard/change-guard";
import { type BackupStorage, etcdBackupStorage } from "../management/etcd-backup";
import { ExternalDns } from "../management/external-dns";
import { factsOf, type PlatformFacts } from "../../model/platform/facts";
import { guardArgs } from "./guard";
import { HyperShiftOperator } from "../management/hypershift-operator";
import { ManagementLogins } from "../management/logins";
import { privateLinkAccess, scaleFromZeroAccess } from "../management/operator-access";
import { platformProblems } from "../../model/platform/rules";
import { platformSettings } from "../../model/platform/settings";
import { PublicZone, type PublicZoneRef } from "../network/public-zone";
import type { DnsSettings } from "../../model/cluster/network/settings";
import { settingsOf } from "../../model/schema/parse";
import { type AzureArgs, azureContext, type AzureContext } from "../azure/context";
import { kubernetesProvider } from "../kubernetes/objects";
import type { Ready } from "../pulumi/outputs";
import { DEFAULT_NAMESPACE } from "../../model/upstream/hypershift";

/** What clusters share. A `Platform` is one, and `platformFromStack` reads one from another stack. */
export interface PlatformRef extends Ready {
  readonly facts: PlatformFacts;
  /** The default for its clusters. */
  readonly azure: AzureArgs;
  /** Reaches the management cluster. */
  readonly provider: Provider;
  readonly publicZone: PublicZoneRef;
}

export interface PlatformArgs
  extends z.input<typeof platformSettings>, Pick<AzureArgs, "subscriptionId" | "tenantId"> {
  /** The management cluster's. The ambient one when omitted. */
  readonly kubeconfig?: pulumi.Input<string>;
  /** Needed with external DNS, whose image is in Red Hat's registry. */
  readonly pullSecret?: pulumi.Input<string>;
  /** How errors name a setting of this platform. */
  readonly settingPath?: (setting: string) => string;
}

export interface PlatformOutputs extends PlatformFacts {
  readonly subscriptionId: pulumi.Output<string>;
  /** Of each zone that was created, by domain. */
  readonly nameServers: Readonly<Record<string, pulumi.Output<string[]> | undefined>>;
  readonly etcdBackup?: BackupStorage;
}

/**
 * All that a management cluster needs before it can host clusters on Azure: the operator, the public zone,
 * the namespaces and, as asked for, external DNS, Private Link, scale from zero and backup storage.
 */
export class Platform extends pulumi.ComponentResource implements PlatformRef {
  readonly facts: PlatformFacts;
  readonly azure: AzureContext;
  readonly provider: Provider;
  readonly publicZone: PublicZone;
  readonly ready: readonly pulumi.Resource[] = [this];
  /** Export it as `platform`, for stacks that hold only clusters. */
  readonly outputs: PlatformOutputs;

  constructor(name: string, args: PlatformArgs, opts?: pulumi.ComponentResourceOptions) {
    const { subscriptionId, tenantId, kubeconfig, pullSecret = "", settingPath, ...rest } = args;
    const settings = settingsOf(`Platform(${name})`, platformSettings, rest, platformProblems);
    super("hypershift-azure:index:Platform", name, {}, opts);
    const { location, cloud, tags, dns, management } = settings;
    const { deletionProtection = true, externalDns: externalDnsSettings } = management;
    const azure = (this.azure = azureContext({ location, cloud, tags, subscriptionId, tenantId }, this));
    this.facts = factsOf(settings);

    const pathOf = settingPath ?? ((setting) => `Platform(${name}).${setting}`);
    const guard = new ChangeGuard(name, guardArgs(settings, azure, pathOf), { parent: this });
    const guarded = { parent: this, dependsOn: guard.passed };
    this.provider = kubernetesProvider(
      name,
      management.name,
      { kubeconfig, context: management.context },
      guarded,
    );
    const onCluster = { ...guarded, providers: [this.provider] };

    this.publicZone = baseZone(
      name,
      { azure, dns, createIn: this.facts.zoneResourceGroup, deletionProtection },
      guarded,
    );
    const logins = new ManagementLogins(name, azure, management, guarded, deletionProtection);
    const externalDns =
      externalDnsSettings &&
      externalDnsSettings.type !== "existing" &&
      new ExternalDns(
        name,
        { settings: externalDnsSettings, logins, baseZone: this.publicZone, pullSecret },
        onCluster,
      );
    const operator = new HyperShiftOperator(
      name,
      {
        ...management.operator,
        azure,
        externalDns: externalDns ? externalDns.forInstaller : undefined,
        privateLink: privateLinkAccess(name, logins),
        scaleFromZero: scaleFromZeroAccess(name, logins),
        secretGeneration: management.clientSecrets.generation,
      },
      onCluster,
    );
    for (const namespace of management.namespaces ?? [DEFAULT_NAMESPACE]) {
      // Deleting one deletes every cluster in it, those of other stacks too.
      const protectedChild = { ...guarded, provider: this.provider, protect: deletionProtection };
      new Namespace(`${name}.${namespace}`, { metadata: { name: namespace } }, protectedChild);
    }
    const etcdBackup =
      management.etcdBackup && etcdBackupStorage(`${name}.etcd-backup`, logins, operator, this.provider);
    deletionLock(name, [this], deletionProtection, this);

    const zones = [this.publicZone, ...(externalDns ? [externalDns.zone] : [])];
    const nameServers = Object.fromEntries(zones.map((zone) => [zone.domain, zone.nameServers]));
    this.outputs = { ...this.facts, subscriptionId: azure.subscriptionId, nameServers, etcdBackup };
    this.registerOutputs();
  }
}

export function baseZone(
  name: string,
  args: { azure: AzureArgs; dns: DnsSettings; createIn: string; deletionProtection: boolean },
  opts?: pulumi.ComponentResourceOptions,
): PublicZone {
  const { azure, dns, ...created } = args;
  const where = dns.resourceGroup
    ? { existingIn: dns.resourceGroup }
    : { ...created, parentZoneId: dns.parentZoneId };
  return new PublicZone(name, { azure, domain: dns.baseDomain, ...where }, opts);
}
