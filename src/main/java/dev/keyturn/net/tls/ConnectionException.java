package dev.keyturn.net.tls;

import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** No trustworthy connection could be made, or it broke before the reply was read. */
public final class ConnectionException extends KeyturnException {

    private final List<X509Certificate> chain;

    public ConnectionException(ErrorCode code, String message, String hint, List<X509Certificate> chain) {
        super(code, message, hint);
        this.chain = List.copyOf(chain);
    }

    public ConnectionException(ErrorCode code, String message, String hint, @Nullable Throwable cause) {
        super(code, message, hint, cause);
        this.chain = List.of();
    }

    public static ConnectionException unreachable(String message, String hint, @Nullable Throwable cause) {
        return new ConnectionException(ErrorCode.UNREACHABLE, message, hint, cause);
    }

    public static ConnectionException unresolved(String host, Throwable cause) {
        return unreachable("the name " + host + " does not resolve", "check its spelling, and your DNS or VPN", cause);
    }

    public static ConnectionException timedOut(String peer, Duration timeout, Throwable cause) {
        return unreachable(
                peer + " did not answer within " + Durations.format(timeout),
                "check the address, and any firewall or VPN on the way",
                cause);
    }

    /** Returns the unknown CA that the peer sent along, which the administrator may choose to trust. */
    public Optional<X509Certificate> offeredAuthority() {
        if (code() != ErrorCode.UNKNOWN_CA || chain.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(chain.get(chain.size() - 1)).filter(TrustedRoots::canAnchor);
    }

    /** Returns what the peer presented, leaf first, or empty if the handshake did not get that far. */
    public List<X509Certificate> chain() {
        return chain;
    }
}
