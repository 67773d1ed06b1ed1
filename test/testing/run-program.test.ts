import { createPublicKey, sign, verify } from "node:crypto";
import * as authorization from "@pulumi/azure-native/authorization";
import * as identities from "@pulumi/azure-native/managedidentity";
import * as storage from "@pulumi/azure-native/storage";
import { CustomResource } from "@pulumi/kubernetes/apiextensions";
import { Secret } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import * as tls from "@pulumi/tls";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { masked, mocks, runProgram, UNKNOWN, type Run } from "../../testing";
import { unwrapSecrets, wrapSecrets } from "../../testing/values";

const named = (run: Run, name: string): any => run.resources.find((resource) => resource.name === name);
const identity = (name: string, args = {}, options = {}) =>
  new identities.UserAssignedIdentity(
    name,
    { resourceGroupName: "group", resourceName: name, ...args },
    options,
  );
const withRole = (tags: object) => () => {
  const { principalId } = identity("disk", { tags });
  new authorization.RoleAssignment("role", { principalId, scope: "/subscriptions/s", roleDefinitionId: "r" });
};

describe("a run", () => {
  test("records URNs, parents, dependencies and options", async () => {
    const run = await runProgram(() => {
      const outer = new pulumi.ComponentResource("my:index:Outer", "outer", {}, { retainOnDelete: true });
      const parent = new pulumi.ComponentResource("my:index:Inner", "inner", {}, { parent: outer });
      const first = identity("first");
      identity(
        "second",
        {},
        { parent, dependsOn: first, deletedWith: first, protect: true, customTimeouts: { delete: "5m" } },
      );
    });
    expect(named(run, "second")).toMatchObject({
      urn: "urn:pulumi:dev::hypershift-azure::my:index:Outer$my:index:Inner$azure-native:managedidentity:UserAssignedIdentity::second",
      parent: named(run, "inner").urn,
      dependencies: [named(run, "first").urn],
      options: {
        protect: true,
        retainOnDelete: true,
        deletedWith: named(run, "first").urn,
        customTimeouts: { delete: "5m" },
      },
    });
  });

  test("gives distinct IDs, and the same ones every time", async () => {
    const program = () => ({
      ids: ["a", "b"].map((name) => identity(name)).flatMap((i) => [i.id, i.clientId, i.principalId]),
    });
    const [first, second] = await Promise.all([runProgram(program), runProgram(program)]);
    expect(new Set(first.outputs.ids as string[]).size).toBe(6);
    expect(second.outputs).toEqual(first.outputs);
  });

  test("follows the config's subscription and cloud", async () => {
    const config = { "azure-native:subscriptionId": "mine", "azure-native:environment": "china" };
    const run = await runProgram(
      () => ({
        login: authorization.getClientConfigOutput().subscriptionId,
        blob: storage.getStorageAccountOutput({ resourceGroupName: "g", accountName: "acct" })
          .primaryEndpoints.blob,
      }),
      { config },
    );
    expect(run.outputs).toEqual({ login: "mine", blob: "https://acct.blob.core.chinacloudapi.cn/" });
  });

  test("makes distinct RSA keys that sign", async () => {
    const run = await runProgram(() =>
      ["a", "b"].forEach((name) => new tls.PrivateKey(name, { algorithm: "RSA" })),
    );
    const [a, b] = run.resources.map(({ outputs }): any => outputs);
    const signature = sign("sha256", Buffer.from("token"), a.privateKeyPem);
    expect(a.privateKeyPem).toContain("BEGIN RSA PRIVATE KEY");
    expect(verify("sha256", Buffer.from("token"), createPublicKey(a.publicKeyPem), signature)).toBe(true);
    expect(verify("sha256", Buffer.from("token"), createPublicKey(b.publicKeyPem), signature)).toBe(false);
  });

  test("says which values are secret, down to the program's outputs", async () => {
    const run = await runProgram(() => {
      const { base64 } = new random.RandomBytes("key", { length: 32 });
      return { tags: identity("a", { tags: { open: "x", hidden: base64 } }).tags };
    });
    const { inputs, secretInputs } = named(run, "a");
    expect(masked(inputs, secretInputs).tags).toEqual({ open: "x", hidden: "[secret]" });
    expect(masked(run.outputs, run.secretOutputs)).toEqual({ tags: "[secret]" });
  });

  test.each([false, true])(
    "serves the kubeconfig that a HostedCluster names (preview: %s)",
    async (preview) => {
      const run = await runProgram(
        () => {
          const args = {
            apiVersion: "hypershift.openshift.io/v1beta1",
            kind: "HostedCluster",
            status: undefined,
          };
          const cluster: any = new CustomResource("demo", { ...args, metadata: { name: "demo" } });
          const { data } = Secret.get(
            "admin",
            pulumi.interpolate`clusters/${cluster.status.kubeconfig.name}`,
          );
          return { kubeconfig: data.apply(({ kubeconfig }) => atob(kubeconfig!)) };
        },
        { preview },
      );
      expect(run.errors).toEqual([]);
      if (preview) return expect(run.outputs.kubeconfig).toBe(UNKNOWN);
      const text = String(run.outputs.kubeconfig);
      expect(text).toMatch(/^apiVersion: v1$/m);
      const decoded = parse(text, (key, value) =>
        String(key).endsWith("-data") ? atob(String(value)) : value,
      );
      const pem = (label: string) =>
        expect.stringMatching(new RegExp(`^-----BEGIN ${label}-----\\n.+\\n-----END ${label}-----\\n$`));
      // As generateKubeConfig writes it, in HyperShift's control-plane-operator/controllers/hostedcontrolplane/v2/kas.
      expect(decoded).toEqual({
        apiVersion: "v1",
        kind: "Config",
        clusters: [
          {
            name: "cluster",
            cluster: {
              server: "https://api.demo.invalid:6443",
              "certificate-authority-data": pem("CERTIFICATE"),
            },
          },
        ],
        users: [
          {
            name: "admin",
            user: {
              "client-certificate-data": pem("CERTIFICATE"),
              "client-key-data": pem("RSA PRIVATE KEY"),
            },
          },
        ],
        contexts: [{ name: "admin", context: { cluster: "cluster", user: "admin", namespace: "default" } }],
        "current-context": "admin",
      });
    },
  );

  test("reads referenced stacks and collects warnings", async () => {
    const run = await runProgram(
      () => {
        void pulumi.log.warn("careful");
        return { zone: new pulumi.StackReference("platform").requireOutput("zone") };
      },
      { stacks: { platform: { zone: "example.com" } } },
    );
    expect(run).toMatchObject({ outputs: { zone: "example.com" }, warnings: ["careful"], errors: [] });
  });
});

describe("errors", () => {
  const failure = () => Object.assign(new Error("bad setting"), { problems: [{ path: "a", message: "b" }] });
  const fail = (): never => {
    throw failure();
  };

  test.each<[string, () => unknown]>([
    ["in the program", fail],
    ["in an apply that nothing uses", () => void identity("a").clientId.apply(fail)],
    [
      "in an apply that resources wait for",
      () => {
        const second = identity("b", { tags: identity("a").clientId.apply(fail) });
        return { id: identity("c", {}, { dependsOn: second }).id };
      },
    ],
  ])("one thrown %s is returned once, and the next run is clean", async (_, program) => {
    const { errors } = await runProgram(program);
    expect(errors).toEqual([failure()]);
    expect((await runProgram(() => void identity("a"))).errors).toEqual([]);
  });

  test.each<[string, () => unknown]>([
    [
      "do not know the function",
      () => storage.listStorageAccountKeys({ resourceGroupName: "g", accountName: "a" }),
    ],
    ["Duplicate resource URN", () => void [identity("a"), identity("a")]],
    ['unknown stack "other"', () => void new pulumi.StackReference("other")],
  ])("%s", async (message, program) => {
    expect((await runProgram(program)).errors.map(String)).toEqual([expect.stringContaining(message)]);
  });
});

describe("previews and earlier runs", () => {
  test("a first preview knows only echoed inputs", async () => {
    const run = await runProgram(withRole({ team: "a" }), { preview: true });
    expect(named(run, "disk")).toMatchObject({ id: UNKNOWN, outputs: { tags: { team: "a" } } });
    expect(named(run, "role").inputs.principalId).toBe(UNKNOWN);
  });

  test("retagging an identity previews as replacing its assignment, but does not replace it", async () => {
    const previous = await runProgram(withRole({ team: "a" }));
    const changes = async (preview: boolean) =>
      (await runProgram(withRole({ team: "b" }), { previous, preview })).resources.map(
        ({ change }) => change,
      );
    expect(await changes(true)).toEqual(["update", "replace"]);
    expect(await changes(false)).toEqual(["update", "same"]);
  });

  test("ignored inputs keep their first value, and a replacement gets new values", async () => {
    const program = (value: string) => () => ({
      kept: new random.RandomId("kept", { byteLength: 4, keepers: { value } }, { ignoreChanges: ["keepers"] })
        .keepers,
      hex: new random.RandomId("replaced", { byteLength: 4, keepers: { value } }).hex,
    });
    const previous = await runProgram(program("first"));
    const { outputs } = await runProgram(program("second"), { previous });
    expect(outputs.kept).toEqual({ value: "first" });
    expect(outputs.hex).not.toBe(previous.outputs.hex);
  });

  test("an alias keeps a resource, and what is left out is deleted", async () => {
    const previous = await runProgram(() => void [identity("old"), identity("gone")]);
    const run = await runProgram(
      () => void identity("new", { resourceName: "old" }, { aliases: [{ name: "old" }] }),
      { previous },
    );
    expect(named(run, "new").change).toBe("same");
    expect(run.deleted.map(({ name }) => name)).toEqual(["gone"]);
  });
});

test("the mocks work with Pulumi's own setMocks, also after a run", async () => {
  await pulumi.runtime.setMocks(mocks, "mine", "test");
  await runProgram(() => void identity("a"));
  const clientId = await new Promise((resolve) => identity("a").clientId.apply(resolve));
  expect(clientId).toMatch(/^[0-9a-f-]{36}$/);
  expect(pulumi.getProject()).toBe("mine");
});

test("secrets survive wrapping and unwrapping", () => {
  const values = fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.array(fc.string(), { minLength: 1 }));
  const roundTrips = (plain: Record<string, string[]>) => {
    const secrets = Object.keys(plain).map((key) => [key, 0]);
    expect(unwrapSecrets(wrapSecrets(plain, secrets))).toEqual({ values: plain, secrets });
  };
  fc.assert(fc.property(values, roundTrips), { seed: 1 });
});
