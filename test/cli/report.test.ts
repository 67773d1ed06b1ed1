import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { accessReport } from "../../cli/report/access";
import { step } from "../../cli/report/progress";
import { item, table } from "../../cli/report/text";
import { handWritten, without } from "../policy/support";

it("aligns cells of several lines", () => {
  expect(
    table(
      ["A", "B"],
      [
        ["long", ["1", "2"]],
        ["x", "3"],
      ],
    ).split("\n"),
  ).toEqual(["  A     B", "  long  1", "        2", "  x     3"]);
});

it("lets no text steer the terminal, or add a row", () => {
  const hostile = fc.string({ unit: fc.constantFrom("\x1b", "\x9b", "\r", "\n", "\u202e", "[2J", "a") });
  fc.assert(
    fc.property(hostile, (text) => {
      expect(table([], [["a", text]])).toMatch(/^[ -~]*$/);
      expect(item("-", text)).toMatch(/^ {2}- [ -~]*(\n {4}[ -~]*)*$/);
    }),
    { seed: 2 },
  );
});

it("marks a step by its outcome, and as failed when it throws", async () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  await step(
    "up",
    async () => 63,
    (made) => ({ ok: true, detail: `${made} created` }),
  );
  await expect(step("destroy", () => Promise.reject(new Error("no")))).rejects.toThrow("no");
  const lines = write.mock.calls.map(([line]) => String(line));
  write.mockRestore();
  expect(lines).toEqual([expect.stringContaining("✓ up: 63 created"), expect.stringContaining("✗ destroy")]);
});

it("derives who may do what from the resources, not from HyperShift's table", async () => {
  const resources = without(without(await handWritten(), "east-disk-0"), "east-network-role");
  const report = accessReport(resources, 1).replace(/ {2,}/g, " | ");
  expect(report).toContain(
    [
      " | disk | openshift-cluster-csi-drivers | ARO Disk Storage Operator",
      " | east-disk | azure-disk-csi-driver-controller-sa | resource group east-managed",
      " | azure-disk-csi-driver-operator",
      " | file",
    ].join("\n"),
  );
  expect(report).toContain("network | openshift-cloud-network-config-controller | no roles");
  expect(report).not.toContain("west");
  expect(report).toContain("--verbose shows 1 more cluster");
});
