import { describe, expect, it } from "vitest";
import { UNREAD_KEY } from "../../model/cluster/certificates/chain";
import { DEFAULT_INGRESS } from "../../model/upstream/access";
import { HOSTED_CLUSTER, SECRET } from "../../sandbox/cluster/kinds";
import { doctor, edit, passes, runPulumi, said, systemsOn } from "../doctor/support";
import { certificate } from "../support/certificates";
import { configOf, useDeployment } from "../support/sandbox";

const GROUP = "5f0c1a9e-7b3d-4c21-9e55-0a1b2c3d4e5f";

function startingConfig() {
  const config = configOf();
  const pair = { certificate: certificate("server", "ca"), key: "tlsKey" };
  Object.assign(config.clusters.demo, {
    login: { entra: { adminGroups: [GROUP] } },
    certificates: { api: { name: "api.demo.example.com", ...pair }, applications: pair },
    referencedObjects: { configMaps: { clients: { "ca-bundle.crt": certificate("ca") } } },
    overrides: { configuration: { apiServer: { clientCA: { name: "clients" } } } },
  });
  return config;
}

describe("login and certificates", () => {
  const d = useDeployment({ crds: "4.22", config: startingConfig() });

  it("come up, and doctor names what is later broken", async () => {
    const { azure, management } = d.sandbox;
    const cluster = await d.object(HOSTED_CLUSTER, "demo");
    expect(cluster.status.kubeadminPassword).toBeUndefined();
    const router: any = await (await d.guest()).get(DEFAULT_INGRESS);
    expect(router.spec.defaultCertificate.name).toBe("applications-certificate");
    expect(d.inAzure("Microsoft.Network/dnszones/A")).toHaveLength(1);
    await d.expectHidden({ key: UNREAD_KEY });

    const systems = systemsOn(azure, {
      run: (_, args) => runPulumi(d, args),
      kubeconfig: await d.sandbox.kubeconfig(),
    });
    expect(passes(await doctor(d.config, systems))).toEqual(
      expect.arrayContaining(["user-login", "certificates"]),
    );

    const [application] = d.inAzure("Microsoft.Graph/applications");
    edit(azure, application.id, (properties) =>
      Object.assign(properties, { web: {}, passwordCredentials: [] }),
    );
    const data = { "tls.crt": btoa(certificate("expired", "ca")) };
    await (await management.client()).patch(await d.object(SECRET, "demo.api-certificate"), { data });
    const broken = await doctor(d.config, systems);
    expect(said(broken, "user-login")).toMatch(
      /lacks the redirect URI https:.*:443\/oauth2callback\/entra[^]*holds no client secret/,
    );
    expect(said(broken, "client-secrets")).toContain("login.entra.secret.generation");
    expect(said(broken, "certificates")).toContain(
      "the certificate for the API server expired on 2021-01-01",
    );
  });
});
