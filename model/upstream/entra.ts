/**
 * The codes with which Entra refuses to exchange a token.
 * Sources: Microsoft's workload identity federation pages and error code list; Azure/azure-workload-identity's issues.
 */
export const EXCHANGE_ERRORS = {
  unknownClient: "AADSTS700016",
  noCredentials: "AADSTS70025",
  noMatch: "AADSTS70021",
  issuer: "AADSTS700211",
  audience: "AADSTS700212",
  subject: "AADSTS700213",
  entraAsIssuer: "AADSTS700222",
  documents: "AADSTS50166",
  documentsFetch: "AADSTS90061",
  key: "AADSTS7000272",
  expiredToken: "AADSTS700024",
  malformedToken: "AADSTS50027",
  wrongSecret: "AADSTS7000215",
  expiredSecret: "AADSTS7000222",
} as const;
