package dev.keyturn.join.token;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The CAs that a cluster trusts.
 *
 * @param bundlePem those that any of its nodes does, and so the new one is to
 * @param commonPem those that all of them do, and so may sign for it
 */
public record TrustedCas(String bundlePem, String commonPem) {
    public static TrustedCas of(List<Cert> bundle, List<Cert> common) {
        return new TrustedCas(Certificates.join(bundle), Certificates.join(common));
    }

    public List<Cert> bundle() {
        return Certificates.split(bundlePem);
    }

    public List<Cert> common() {
        return Certificates.split(commonPem);
    }

    public Optional<Authority> findSigner(Authorities authorities, String cluster, Instant now) {
        return authorities.trustedBy(cluster, common(), now);
    }

    public Authority signer(Authorities authorities, String cluster, Instant now, String otherwise) {
        return findSigner(authorities, cluster, now)
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.NO_AUTHORITY,
                        "Keyturn cannot sign with any valid CA that " + cluster + " trusts",
                        "import the cluster's CA with its key or a sign command ('keyturn ca import')" + otherwise));
    }

    /** Returns the warning, if the node is to trust more than all the others were seen to. */
    public List<String> doubts() {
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
