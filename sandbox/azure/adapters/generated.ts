import { randomBytes } from "node:crypto";
import { GENERATED_TYPES, type Sources } from "../../../testing/providers/generated-types";
import { throwawayRsaKey } from "../../../testing/providers/keys";
import { changedKeys } from "../../../testing/values";
import type { Adapter } from "../../plugins/adapter";

const chance: Sources = {
  entropy: (_label, bytes) => randomBytes(bytes),
  // A real key of 4096 bits takes seconds to find, and this one ends with the sandbox.
  rsaKey: () => throwawayRsaKey(chance.entropy),
};

/** The tls and random providers, which keep nothing outside the stack's state. */
export const generatedAdapter: Adapter = {
  // A Terraform provider compares the new inputs with its state, which is the outputs.
  diff({ inputs: old, outputs }, inputs) {
    const changed = changedKeys(outputs, inputs).filter((key) => key in old || key in inputs);
    return { changed, replaces: changed, deleteBeforeReplace: false };
  },
  async create({ type }, inputs, { preview }) {
    const generate = GENERATED_TYPES.get(type);
    if (!generate) throw new Error(`the sandbox's stand-ins for tls and random do not know ${type}`);
    if (preview) return { id: "", outputs: inputs };
    const { id, outputs } = generate(inputs, chance);
    return { id, outputs: { ...inputs, ...outputs } };
  },
  async read({ type, inputs, outputs }) {
    if (Object.keys(outputs).length > 0) return { inputs, outputs };
    // tls has no import. random's takes the value itself as the ID, which would show a key.
    throw new Error(`the sandbox's stand-ins for tls and random do not import ${type}`);
  },
  update: async ({ outputs }) => outputs,
  delete: async () => undefined,
};
