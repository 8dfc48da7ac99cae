package dev.keyturn.cert.nodes;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.host.Host;
import dev.keyturn.pki.file.CertifiedKey;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;

/**
 * Ends every session of a CockroachDB cluster, which only SQL can do. The node's own program runs it, as root, with a certificate
 * that lies in a private folder meanwhile.
 */
public final class CockroachSessions {
    public static final String END_WEB_SESSIONS =
            "UPDATE system.web_sessions SET \"revokedAt\" = now() WHERE \"revokedAt\" IS NULL";

    /** Newer releases want leave to touch their own tables, and older ones do not know that setting. */
    private static final String SCRIPT = """
            set -e
            umask 077
            folder=$(mktemp -d)
            trap 'rm -rf "$folder"' EXIT
            cat >"$folder/both"
            sed '/BEGIN.*PRIVATE KEY/,$d' "$folder/both" >"$folder/client.root.crt"
            sed -n '/BEGIN.*PRIVATE KEY/,$p' "$folder/both" >"$folder/client.root.key"
            cp "$CA" "$folder/ca.crt"
            sql() { "$PROGRAM" sql --certs-dir="$folder" --host="$ADDRESS" --user=root -e "SET application_name = '$OWN'" "$@"; }
            sql -e 'SET allow_unsafe_internals = true' -e "$WEB" 2>/dev/null || sql -e "$WEB"
            sql -e "CANCEL SESSIONS IF EXISTS SELECT session_id FROM [SHOW ALL CLUSTER SESSIONS] WHERE application_name != '$OWN' AND client_address != '<admin>'"
            """;

    private CockroachSessions() {}

    static void end(
            Host host, Host.Program process, String sqlAddress, String caFile, CertifiedKey root, Duration limit) {
        Map<String, String> variables = Map.of(
                "PROGRAM",
                "/proc/" + process.pid() + "/exe",
                "ADDRESS",
                sqlAddress,
                "CA",
                caFile,
                "WEB",
                END_WEB_SESSIONS,
                "OWN",
                "keyturn-" + UUID.randomUUID());
        host.run(SCRIPT, variables, Secret.of(root.chainPem() + root.keyPem().reveal()), limit, Cancellation.never())
                .require("the command that ends the sessions", ErrorCode.COMMAND_FAILED);
    }
}
