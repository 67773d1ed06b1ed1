/** The ConfigMap on the management cluster that records what was deployed. */
import { ConfigMap, ConfigMapPatch } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import { PATCH_FORCE } from "../kubernetes/objects";
import { peek } from "../pulumi/sdk-internals";

const FINGERPRINT_ANNOTATION = "hypershift-azure/attempted";

export interface RecordPlace {
  readonly name: string;
  readonly namespace: string;
  readonly provider: pulumi.ProviderResource;
  /** What creates the namespace. */
  readonly dependsOn?: pulumi.Input<pulumi.Resource[]>;
}

export interface StoredRecord {
  /** Undefined in a preview that would create the ConfigMap. */
  readonly uid?: string;
  readonly data?: Readonly<Record<string, string>>;
}

/**
 * The ConfigMap resource holds only a fingerprint of the config, and patches write the entries. So a new config updates
 * it, and the update returns the live entries. A `get` would do that too, but every refresh would report it as drift.
 */
export class RecordStore {
  readonly id: string;
  private readonly configMap: ConfigMap;

  constructor(
    private readonly prefix: string,
    private readonly place: RecordPlace,
    private readonly fingerprint: string,
    private readonly opts: { readonly parent: pulumi.Resource; readonly protect: boolean },
  ) {
    const { name, namespace, provider, dependsOn } = place;
    this.id = `${namespace}/${name}`;
    const annotations = { ...PATCH_FORCE, [FINGERPRINT_ANNOTATION]: fingerprint };
    this.configMap = new ConfigMap(
      `${prefix}.record`,
      { metadata: { name, namespace, annotations } },
      // A `protect` of false would override the one that it inherits.
      {
        parent: opts.parent,
        protect: opts.protect || undefined,
        provider,
        dependsOn,
        additionalSecretOutputs: ["data"],
      },
    );
  }

  async read(): Promise<StoredRecord> {
    const id = await peek(this.configMap.id);
    if (id === undefined) return {};
    const metadata = await peek(this.configMap.metadata);
    // `--target` can leave the update out, and a login that may only read is denied a preview's dry run.
    const isUpdated =
      metadata?.annotations?.[FINGERPRINT_ANNOTATION] === this.fingerprint &&
      (metadata.uid !== undefined || !pulumi.runtime.isDryRun());
    const opts = {
      parent: this.opts.parent,
      provider: this.place.provider,
      additionalSecretOutputs: ["data"],
    };
    const live = isUpdated ? this.configMap : ConfigMap.get(`${this.prefix}.live-record`, id, opts);
    return { uid: (await peek(live.metadata))?.uid, data: await peek(live.data) };
  }

  /** Writes one entry once `dependsOn` are deployed. It is a secret, as it has hashes of settings that may be. */
  write(entry: string, content: pulumi.Input<object>, dependsOn: pulumi.Resource[] = []): ConfigMapPatch {
    const { name, namespace, provider } = this.place;
    const text = pulumi.secret(content).apply((known) => JSON.stringify(known));
    return new ConfigMapPatch(
      `${this.prefix}.record.${entry}`,
      { metadata: { name, namespace, annotations: PATCH_FORCE }, data: { [entry]: text } },
      {
        parent: this.opts.parent,
        provider,
        dependsOn: [this.configMap, ...dependsOn],
        deletedWith: this.configMap,
        additionalSecretOutputs: ["data"],
      },
    );
  }
}
