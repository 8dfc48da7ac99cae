package dev.keyturn.consul.tls;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.net.tls.PeerCheck;
import dev.keyturn.net.tls.TrustedRoots;
import dev.keyturn.pki.x509.Cert;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which certificates Keyturn accepts from Consul. */
public final class ConsulTlsChecks {
    private ConsulTlsChecks() {}

    /** Checks an address that the administrator named, which must chain to the CA file and carry the expected name. */
    public static PeerCheck namedAddress(TrustedRoots fileCa, Endpoint endpoint, @Nullable String serverName) {
        String peer = endpoint.authority();

        return chain -> {
            X509Certificate leaf = chain.get(0);
            try {
                fileCa.verify(chain, peer);
            } catch (ConnectionException e) {
                if (e.code() == ErrorCode.UNKNOWN_CA && isAutomaticClient(leaf)) {
                    throw new ConnectionException(
                            e.code(),
                            e.getMessage(),
                            "this is an auto_encrypt client, signed by the Connect CA: name a server instead, and Keyturn will find and verify the clients",
                            chain);
                }
                throw e;
            }
            refuseServiceLeaf(chain, peer);
            TrustedRoots.requireName(chain, endpoint, serverName);
        };
    }

    /**
     * Checks a member of the cluster. Under the file CA it must name the address dialled or an agent's role. Under a Connect
     * root, which signs for every service too, it must carry this very node's SPIFFE URI.
     */
    public static PeerCheck agent(
            TrustedRoots fileCa,
            Supplier<List<X509Certificate>> connectRoots,
            Member member,
            Endpoint endpoint,
            String domain) {
        String peer = member.name() + " at " + endpoint.authority();
        return chain -> {
            X509Certificate leaf = chain.get(0);
            refuseServiceLeaf(chain, peer);
            if (isAutomaticClient(leaf)) {
                // A client that has just started serves a stand-in from a dummy trust domain, so only the path counts.
                String own = "/agent/client/dc/" + member.datacenter() + "/id/" + member.name();
                if (spiffePaths(leaf)
                        .noneMatch(path -> path.replaceFirst("^/ap/[^/]+", "").equals(own))) {
                    throw new ConnectionException(
                            ErrorCode.WRONG_NAME,
                            "the certificate of " + peer + " is another node's: "
                                    + PlainText.few(Cert.of(leaf).extensions().uris()),
                            "check this agent's address",
                            chain);
                }
                List<X509Certificate> roots = connectRoots.get();
                (roots.isEmpty() ? fileCa : TrustedRoots.of(roots)).verify(chain, peer);
                return;
            }
            fileCa.verify(chain, peer);
            String suffix = "." + member.datacenter() + "." + domain;
            boolean named = Stream.of(endpoint.host(), member.address(), "server" + suffix, "client" + suffix)
                    .anyMatch(name -> !name.equals("localhost") && Cert.of(leaf).names(name));
            if (!named) {
                throw new ConnectionException(
                        ErrorCode.WRONG_NAME,
                        "the certificate of " + peer + " has the wrong name: it is for "
                                + Cert.of(leaf).hosts(),
                        "issue it one that names its address, or " + (member.server() ? "server" : "client") + suffix,
                        chain);
            }
        };
    }

    /** Returns whether Consul made it for an agent, and renews it. */
    public static boolean isAutomatic(Cert leaf) {
        return leaf.extensions().uris().stream().anyMatch(uri -> uri.matches("spiffe://[^/]*(/ap/[^/]+)?/agent/.*"));
    }

    /** Returns whether the certificate is a client agent's, and no server's. */
    public static boolean isClient(X509Certificate leaf) {
        List<String> names = Cert.of(leaf).extensions().dnsNames();
        return names.stream().noneMatch(name -> name.startsWith("server."))
                && (names.stream().anyMatch(name -> name.startsWith("client.")) || isAutomaticClient(leaf));
    }

    /** Returns whether the certificate has the name by which Consul knows a server. An auto_encrypt client may ask for any name. */
    public static boolean provesServer(X509Certificate leaf, String datacenter, String domain) {
        return !isAutomaticClient(leaf) && Cert.of(leaf).names("server." + datacenter + "." + domain);
    }

    /** Returns whether it has that name for some datacenter in Consul's usual domain. */
    public static boolean provesServer(X509Certificate leaf) {
        return Cert.of(leaf).extensions().dnsNames().stream()
                .map(name -> name.split("\\.", -1))
                .anyMatch(labels -> labels.length == 3 && provesServer(leaf, labels[1], "consul"));
    }

    private static void refuseServiceLeaf(List<X509Certificate> chain, String peer) {
        if (spiffePaths(chain.get(0)).anyMatch(path -> path.matches("(/ap/[^/]+)?/(ns|gateway)/.*"))) {
            throw new ConnectionException(
                    ErrorCode.WRONG_NAME,
                    peer + " presents a service's certificate, not an agent's",
                    "check the address and port",
                    chain);
        }
    }

    private static boolean isAutomaticClient(X509Certificate leaf) {
        return spiffePaths(leaf).anyMatch(path -> path.contains("/agent/client/"));
    }

    private static Stream<String> spiffePaths(X509Certificate leaf) {
        return Cert.of(leaf).extensions().uris().stream()
                .filter(uri -> uri.startsWith("spiffe://"))
                .map(uri -> uri.replaceFirst("spiffe://[^/]*", ""));
    }
}
