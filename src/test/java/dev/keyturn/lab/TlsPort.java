package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Threads;
import dev.keyturn.pki.file.CertifiedKey;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;

/** A loopback port that serves a chain, chosen by the server name, and counts the bytes that anybody sends through it. */
public final class TlsPort implements AutoCloseable {
    private final ServerSocket server;

    private final AtomicInteger received = new AtomicInteger();

    public TlsPort(CertifiedKey identity, String protocol, boolean demandsCertificate) {
        this(
                name -> identity,
                protocol,
                demandsCertificate,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    /** The name is empty where none was sent. */
    public TlsPort(
            Function<String, CertifiedKey> identities,
            String protocol,
            boolean demandsCertificate,
            InetSocketAddress address) {
        server = Io.get(() -> {
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(new KeyManager[] {new ByName(identities)}, new TrustManager[0], null);
            SSLServerSocket socket =
                    (SSLServerSocket) tls.getServerSocketFactory().createServerSocket();
            socket.setEnabledProtocols(new String[] {protocol});
            socket.setNeedClientAuth(demandsCertificate);
            socket.bind(address, 1024);
            return socket;
        });
        Threads.start("test-tls", this::serve);
    }

    public int port() {
        return server.getLocalPort();
    }

    public String address() {
        return "127.0.0.1:" + port();
    }

    public int received() {
        return received.get();
    }

    private void serve() {
        while (!server.isClosed()) {
            try (Socket socket = server.accept()) {
                received.addAndGet(Math.max(0, socket.getInputStream().read(new byte[4096])));
            } catch (IOException expected) {
                // A probe hangs up in the middle of the handshake.
            }
        }
    }

    @Override
    public void close() {
        Io.get(() -> {
            server.close();
            return server;
        });
    }

    private static final class ByName extends X509ExtendedKeyManager {
        private final Function<String, CertifiedKey> identities;
        private final Map<String, X509Certificate[]> chains = new ConcurrentHashMap<>();
        private final Map<String, PrivateKey> keys = new ConcurrentHashMap<>();

        ByName(Function<String, CertifiedKey> identities) {
            this.identities = identities;
        }

        @Override
        public String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
            String name = ((ExtendedSSLSession) ((SSLSocket) socket).getHandshakeSession())
                    .getRequestedServerNames().stream()
                            .map(each -> new String(each.getEncoded(), UTF_8))
                            .collect(joining());
            return keyType.equals(getPrivateKey(name).getAlgorithm()) ? name : null;
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return chains.computeIfAbsent(
                    alias, name -> identities.apply(name).chain().toArray(X509Certificate[]::new));
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return keys.computeIfAbsent(alias, name -> identities.apply(name).key());
        }

        @Override
        public String[] getServerAliases(String keyType, Principal[] issuers) {
            return null;
        }

        @Override
        public String[] getClientAliases(String keyType, Principal[] issuers) {
            return null;
        }

        @Override
        public String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
            return null;
        }
    }
}
