package dev.keyturn.consul.client;

import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.net.Endpoint;
import java.util.Map;
import java.util.Optional;

/** Reads the CONSUL_* variables that Consul's own command line reads. An unset one is empty. */
public final class ConsulEnvironment {
    private final Map<String, String> variables;

    public ConsulEnvironment(Map<String, String> variables) {
        this.variables = variables;
    }

    /** With no scheme, Consul means plain HTTP. That is kept only on loopback, and where nothing hints at TLS. */
    public String address() {
        String address = get("CONSUL_HTTP_ADDR");
        boolean tls = get("CONSUL_HTTP_SSL").matches("(?i)1|t|true");
        if (tls) {
            return address.replaceFirst("^http://", "https://");
        }
        boolean plain = !address.contains("://")
                && caPath().isEmpty()
                && Endpoint.isLoopback(address.replaceAll(":\\d+$|[\\[\\]]", ""));
        return plain ? "http://" + address : address;
    }

    /** Returns the path of a file, or a folder of them. */
    public String caPath() {
        return get("CONSUL_CACERT").isEmpty() ? get("CONSUL_CAPATH") : get("CONSUL_CACERT");
    }

    public String clientCertificate() {
        return get("CONSUL_CLIENT_CERT");
    }

    public String clientKey() {
        return get("CONSUL_CLIENT_KEY");
    }

    public String serverName() {
        return get("CONSUL_TLS_SERVER_NAME");
    }

    public String tokenFile() {
        return get("CONSUL_HTTP_TOKEN_FILE");
    }

    /** The file wins over the variable, as it does for Consul. */
    public Optional<Secret> token() {
        if (!tokenFile().isEmpty()) {
            return Optional.of(TokenText.parse(
                    InputFiles.text(InputFiles.readCredential(InputFiles.path(tokenFile()))), tokenFile()));
        }
        return Optional.of(get("CONSUL_HTTP_TOKEN"))
                .filter(text -> !text.isEmpty())
                .map(text -> TokenText.parse(text, "CONSUL_HTTP_TOKEN"));
    }

    public boolean asksToSkipVerification() {
        return get("CONSUL_HTTP_SSL_VERIFY").matches("(?i)0|f|false");
    }

    private String get(String name) {
        return variables.getOrDefault(name, "").strip();
    }
}
