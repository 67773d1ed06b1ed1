import type { Rule } from "../rule";
import * as backups from "./backups";
import * as capacity from "./capacity";
import * as clashes from "./clashes";
import * as clusters from "./clusters";
import * as federation from "./federation";
import * as issuer from "./issuer";
import * as rbac from "./rbac";
import * as roles from "./roles";

export const RULES: readonly Rule[] = [
  federation.exactSubject,
  federation.tokenAudience,
  federation.accountsFederated,
  federation.oneIssuer,
  clashes.nothingShared,
  issuer.issuerOutOfReach,
  issuer.issuerReadable,
  issuer.noListableContainer,
  issuer.noPublicContainer,
  roles.noOwner,
  roles.noSubscriptionScope,
  roles.noRoleGranting,
  roles.principalType,
  rbac.noDefaultAccount,
  rbac.bindingsResolve,
  clusters.etcdEncrypted,
  clusters.supportedRelease,
  clashes.distinctNames,
  clashes.distinctDomains,
  clashes.distinctNamespaces,
  capacity.peeredRanges,
  capacity.egressPorts,
  capacity.assignmentLimit,
  backups.backupIsolated,
  backups.backedUp,
  clusters.ownZone,
  roles.noContributor,
  roles.noClientSecret,
  clusters.highlyAvailable,
  clusters.deletionProtected,
  clusters.encryptedAtHost,
  clusters.operatorPinned,
];
