package dev.keyturn.cli.cert;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.pki.x509.Cert;
import java.util.List;

/** Describes the CAs that can sign, in words and as JSON. */
final class CaOutput {
    private CaOutput() {}

    static Json json(Authority authority, List<String> trusting) {
        Cert own = authority.certificate();
        return new Json()
                .put("sha256", own.sha256())
                .put("name", own.name())
                .put("subject", Cert.text(own.subject()))
                .put("issuer", Cert.text(own.issuer()))
                .put("notAfter", own.notAfter())
                .put("effectiveNotAfter", authority.end())
                .put("signer", signer(authority))
                .put("cluster", authority.cluster())
                .put("trustedBy", trusting)
                .put("pem", authority.chainPem());
    }

    static String signer(Authority authority) {
        return authority.keyPem() == null ? "command" : "key";
    }

    /** Reports a CA that {@code import} or {@code create} has saved, and warns if its cluster does not trust it. */
    static int saved(CommandContext cli, boolean json, String verb, Workspace workspace, Authority authority) {
        List<String> trusting = workspace.signers().trusting(authority);
        if (authority.cluster() != null && !trusting.contains(authority.cluster())) {
            cli.terminal.warn("the CA file of " + authority.cluster()
                    + " does not have this CA; it signs for a cluster only once the nodes trust it");
        }
        return cli.answer(
                json,
                json(authority, trusting),
                verb + " '" + authority.name() + "', SHA-256 " + authority.sha256()
                        + (authority.end().isAfter(cli.wiring.clock().instant())
                                ? ". It can sign until " + PlainText.time(authority.end()) + "."
                                : ". It expired at " + PlainText.time(authority.end())
                                        + "; give it new dates with: keyturn ca renew"));
    }
}
