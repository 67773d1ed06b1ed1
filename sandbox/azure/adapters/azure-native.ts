/** Follows pulumi-azure-native's provider.go, diff.go and crud.go. */
import { randomBytes, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { loginOf } from "../../../testing/providers/azure-native";
import {
  automaticName,
  AZURE_TYPES,
  azurePreview,
  azureReplaces,
  idOf,
  pathInputs,
  typeReadBy,
  type AzureType,
} from "../../../testing/providers/azure-types";
import { changedKeys } from "../../../testing/values";
import type { Adapter, Difference, Properties, Stored, Target, Write } from "../../plugins/adapter";
import { PartialFailure } from "../../plugins/adapter";
import { inputsInId, normalLocation } from "../resources";
import { accessToken } from "../tokens";
import { AzureClient, UnfinishedWrite } from "./client";
import { operationsOf, type Operations } from "./operations";
import { toOutputs, withDrift } from "./shapes";

/** The provider's mark on a resource that it named at random, and so can replace without deleting first. */
const CREATE_FIRST = "__createBeforeDelete";
/** Outputs that are no inputs, and so never drift. */
const READ_ONLY =
  /^(id|name|type|azureApiVersion|provisioningState|resourceGuid|primaryEndpoints|url|clientId|tenantId|nameServers|fqdn|keyUri.*|ipConfigurations?|privateEndpoints|numberOf.*)$/;

function typeOf(token: string): AzureType {
  const type = AZURE_TYPES.get(token);
  if (!type) throw new Error(`the sandbox's stand-in for azure-native does not know ${token}`);
  return type;
}

function writable(type: AzureType, outputs: Properties, inputs: Properties): Properties {
  const kept = (key: string): boolean =>
    inputs[key] === undefined && (type.keptLists?.includes(key) ?? false);
  const computed = (key: string): boolean =>
    READ_ONLY.test(key) ||
    (key === "principalId" && "clientId" in outputs) ||
    (key === "subnets" && !type.keptLists?.includes(key));
  return Object.fromEntries(Object.entries(outputs).filter(([key]) => !computed(key) && !kept(key)));
}

export class AzureNativeAdapter implements Adapter {
  private readonly client: AzureClient;

  constructor(
    url: string,
    private readonly configuration: Properties,
  ) {
    this.client = new AzureClient(url, configuration);
  }

  check({ type: token, name }: Target, inputs: Properties, oldInputs: Properties): Properties {
    const type = typeOf(token);
    const checked: Properties = { azureApiVersion: type.apiVersion, ...inputs };
    const nameInput = pathInputs(type).at(-1) ?? "";
    if (checked[nameInput] === undefined) {
      const automatic = automaticName(token, name, randomBytes(4).toString("hex"), randomUUID());
      checked[nameInput] = oldInputs[nameInput] ?? automatic;
      if (oldInputs[nameInput] ? oldInputs[CREATE_FIRST] : automatic !== name) checked[CREATE_FIRST] = true;
    }
    const location = inputs.location ?? oldInputs.location ?? this.configuration.location;
    if (type.located && location !== undefined) checked.location = location;
    const missing = pathInputs(type).find(
      (input) => input !== "subscriptionId" && checked[input] === undefined,
    );
    if (missing) throw new Error(`missing required property '${missing}'`);
    return checked;
  }

  diff({ type, inputs: old, outputs }: Stored, inputs: Properties): Difference {
    const sameLocation = normalLocation(String(old.location)) === normalLocation(String(inputs.location));
    const changed = changedKeys(old, inputs).filter(
      (key) => !key.startsWith("__") && !(key === "location" && sameLocation),
    );
    const spelledOut = (key: string): boolean =>
      old[key] === undefined && isDeepStrictEqual(inputs[key], outputs[key]);
    const replaces = azureReplaces(typeOf(type), changed).filter((key) => !spelledOut(key));
    return { changed, replaces, deleteBeforeReplace: replaces.length > 0 && old[CREATE_FIRST] !== true };
  }

  async create(
    { type }: Target,
    inputs: Properties,
    { preview }: Write,
  ): Promise<{ id: string; outputs: Properties }> {
    if (preview) return { id: "", outputs: azurePreview(typeOf(type), inputs) };
    const id = idOf(typeOf(type), inputs, loginOf(this.configuration).subscriptionId);
    const operations = this.operations({ type, id });
    if (await operations.read(inputs)) throw new Error(`cannot create already existing resource '${id}'`);
    const outputs = await this.write({ type, id }, inputs, false);
    return { id: String(outputs.id ?? id), outputs };
  }

  async read(stored: Stored): Promise<{ inputs: Properties; outputs: Properties } | undefined> {
    const type = typeOf(stored.type);
    const outputs = await this.operations(stored).read(stored.inputs);
    if (!outputs) return undefined;
    const { subscriptionId, ...named } = inputsInId(type, stored.id) ?? {};
    const isImport = Object.keys(stored.inputs).length === 0;
    const inputs = isImport ? { ...named, azureApiVersion: type.apiVersion } : stored.inputs;
    if (isImport && type.nested === "inputs") {
      const { tags, ...properties } = writable(type, outputs, inputs);
      return { inputs: { ...inputs, ...(tags !== undefined && { tags }), properties }, outputs };
    }
    const drifted = withDrift(
      inputs,
      writable(type, stored.outputs, inputs),
      writable(type, outputs, inputs),
    );
    return { inputs: drifted as Properties, outputs };
  }

  async update(stored: Stored, inputs: Properties, { preview }: Write): Promise<Properties> {
    return preview
      ? azurePreview(typeOf(stored.type), inputs, stored.outputs)
      : this.write(stored, inputs, true);
  }

  async delete(stored: Stored): Promise<void> {
    await this.operations(stored).delete();
  }

  async invoke(token: string, args: Properties): Promise<Properties> {
    const login = loginOf(this.configuration);
    if (token === "azure-native:authorization:getClientConfig") return login;
    if (token === "azure-native:authorization:getClientToken") {
      return { token: accessToken(String(args.endpoint ?? this.client.cloud.resourceManager)) };
    }
    const type = typeReadBy(token) ?? typeOf(token);
    return toOutputs(
      type,
      await this.client.arm("GET", idOf(type, args, login.subscriptionId), type.apiVersion),
    );
  }

  cancel(): void {
    this.client.cancel();
  }

  /** Only a write that Azure has accepted for polling is recorded when it fails. */
  private async write(
    target: Pick<Stored, "type" | "id">,
    inputs: Properties,
    exists: boolean,
  ): Promise<Properties> {
    const operations = this.operations(target);
    try {
      return await operations.write(inputs, exists);
    } catch (error) {
      if (!(error instanceof UnfinishedWrite)) throw error;
      const outputs = await operations.read(inputs).catch(({ message }: Error) => {
        throw new PartialFailure(
          `resource created but read failed ${message}: ${error.message}`,
          target.id,
          {},
        );
      });
      throw outputs ? new PartialFailure(error.message, target.id, outputs) : error;
    }
  }

  private operations({ type, id }: Pick<Stored, "type" | "id">): Operations {
    return operationsOf(this.client, type, typeOf(type), id);
  }
}
