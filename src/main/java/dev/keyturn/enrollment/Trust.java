package dev.keyturn.enrollment;

import dev.keyturn.authority.Authorities;
import dev.keyturn.authority.Authority;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.pki.Cert;
import dev.keyturn.pki.Certificates;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The CAs that a cluster trusts.
 *
 * @param bundlePem those that any of its nodes does, and so the new one is to
 * @param commonPem those that all of them do, and so may sign for it
 */
public record Trust(String bundlePem, String commonPem) {
    static Trust of(List<Cert> bundle, List<Cert> common) {
        return new Trust(Certificates.join(bundle), Certificates.join(common));
    }

    List<Cert> bundle() {
        return Certificates.split(bundlePem);
    }

    List<Cert> common() {
        return Certificates.split(commonPem);
    }

    Optional<Authority> findSigner(Authorities authorities, String cluster, Instant now) {
        return authorities.trustedBy(cluster, common(), now);
    }

    Authority signer(Authorities authorities, String cluster, Instant now, String otherwise) {
        return findSigner(authorities, cluster, now)
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.NO_AUTHORITY,
                        "Keyturn cannot sign with any valid CA that " + cluster + " trusts",
                        "import the cluster's CA with its key or a sign command ('keyturn ca import')" + otherwise));
    }

    /** Returns the warning, if the node is to trust more than all the others were seen to. */
    List<String> doubts() {
        List<Cert> common = common();
        List<String> others = bundle().stream()
                .filter(each -> !common.contains(each))
                .map(each -> "'" + each.name() + "' (" + each.sha256().substring(0, 12) + ")")
                .toList();
        return others.isEmpty()
                ? List.of()
                : List.of(
                        "The node will also trust " + PlainText.few(others)
                                + ", which not every node was seen to. If it should not, take that out of the cluster's CA file.");
    }
}
