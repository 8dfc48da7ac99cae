package dev.keyturn.consul.client;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import java.util.regex.Pattern;

/** Consul answered with an error. Its statuses are too coarse to act on, so the text decides. */
public final class ConsulException extends KeyturnException {
    private static final Pattern PASSING_TROUBLE = Pattern.compile(
            "No cluster leader|leadership lost|leadership transfer|not the leader|No known Consul servers|legacy mode"
                    + "|Raft leader not found"
                    + "|Not ready to serve|rpc error getting client|EOF|connection re(fused|set)|broken pipe|stream closed"
                    + "|session shutdown|already shutdown|timed out|i/o (timeout|deadline)|No path to datacenter|nodes reported success");

    private final int status;
    private final String text;

    private record Wording(ErrorCode code, String message, String hint) {}

    private ConsulException(Wording wording, int status, String text) {
        super(wording.code, wording.message, wording.hint);
        this.status = status;
        this.text = text;
    }

    static ConsulException of(String peer, ConsulCall call, int status, String body) {
        String text = PlainText.excerpt(body.replace("rpc error making call: ", ""), 300);
        return new ConsulException(wording(peer, call, status, text), status, text);
    }

    private static Wording wording(String peer, ConsulCall call, int status, String text) {
        if (text.contains("ACL support disabled")) {
            return new Wording(
                    ErrorCode.ACLS_DISABLED,
                    "ACLs are off on " + peer,
                    "set acl.enabled = true on the agents, then run 'consul acl bootstrap'");
        }
        if (text.contains("HTTP request to an HTTPS server")) {
            return new Wording(ErrorCode.HTTPS_PORT, peer + " speaks HTTPS, not plain HTTP", "write https://" + peer);
        }
        if (text.contains("ACL not found")) {
            return new Wording(
                    ErrorCode.TOKEN_NOT_FOUND,
                    peer + " does not know Keyturn's token",
                    "give a live token's SecretID, not its AccessorID; a saved cluster takes it with 'keyturn cluster update --token-file F'");
        }
        if (text.contains("Permission denied")) {
            return new Wording(
                    ErrorCode.PERMISSION_DENIED,
                    peer + " denied " + call + " to Keyturn's token",
                    "give it a policy that allows this; 'keyturn cluster check' lists what is missing");
        }
        if (status >= 300 && status < 400) {
            return new Wording(
                    ErrorCode.REDIRECTED,
                    peer + " answered with a redirect, which Keyturn never follows",
                    "give the address at which Consul itself answers");
        }
        return new Wording(
                ErrorCode.CONSUL_ERROR,
                peer + " answered " + call + " with " + status + (text.isEmpty() ? "" : ": " + text),
                PASSING_TROUBLE.matcher(text).find() ? "check the servers' health, then try again" : "");
    }

    /** Returns whether the caller or the token asked about is unknown. Consul's wording does not say which. */
    public boolean isTokenNotFound() {
        return text.contains("ACL not found")
                || text.contains("Cannot find token")
                || text.contains("token does not exist");
    }

    /**
     * Returns whether, by the servers' clock, the token to be created has expired, or will within the shortest life that
     * they allow.
     */
    public boolean isTooLateToCreate() {
        return text.contains("ExpirationTime cannot be before") || text.contains("ExpirationTime cannot be less than");
    }

    public boolean isDenied() {
        return text.contains("Permission denied");
    }

    /**
     * Returns whether another try may help, elsewhere or later, as in an election, at a rate limit or with a dead server
     * behind a proxy.
     */
    public boolean isPassing() {
        return status == 429
                || (status >= 502 && status <= 504)
                || (status == 500 && PASSING_TROUBLE.matcher(text).find());
    }

    /** Returns whether the route or the entry does not exist, which is not the same as an unknown caller. */
    public boolean isAbsent() {
        return status == 404 && !isTokenNotFound();
    }

    /** Returns whether a transaction failed because an entry was not as it expected. */
    public boolean isRolledBack() {
        return status == 409 && !isDenied();
    }

    public int status() {
        return status;
    }

    String text() {
        return text;
    }

    public boolean says(String phrase) {
        return text.contains(phrase);
    }
}
