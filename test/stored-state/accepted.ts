/** The only ways in which today's resources may differ from the record. Each is an update in place that rolls no node. */
export const ACCEPTED: { urn: RegExp; path: RegExp; why: string }[] = [
  {
    urn: /hypershift-azure:Blob::/,
    path: /^(removed inputs\.token|added inputs\.publicUrl)$/,
    why: "State holds no token, and a refresh reads the document where Entra does.",
  },
  {
    urn: /Secret::closed\.signing-key$/,
    path: /^changed inputs\.data$/,
    why: "At the stage publish the API server also accepts the new key, which a reverted `up` may have signed with.",
  },
  { urn: /^Stack$/, path: /^added outputs\./, why: "Outputs may be added." },
  {
    urn: /ExternalDns\$.*Deployment/,
    path: /^(added|changed) inputs\.spec\.template\.spec\.containers\.0\.env$/,
    why: "external-dns retries as upstream's does. Its pod restarts, and its records stay.",
  },
  {
    urn: /ChangeGuard\$/,
    path: /^added inputs\.keepers\./,
    why: "A guard's resource ignores changes of its keepers.",
  },
  {
    urn: /:(HostedCluster|NodePool)::/,
    path: /^(added|changed) inputs\.metadata\.annotations\.(pulumi\.com\/waitFor|hypershift-azure\/config-hash)$/,
    why: "These say what `up` waits for. HyperShift reads neither.",
  },
  {
    urn: /:HostedCluster::/,
    path: /^added inputs\.spec\.secretEncryption\.(aescbc|kms\.azure)\.backupKey$/,
    why: "Without it, an API server can lose the key to its data.",
  },
];
