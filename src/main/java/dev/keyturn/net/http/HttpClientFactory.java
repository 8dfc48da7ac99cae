package dev.keyturn.net.http;

import dev.keyturn.net.Endpoint;
import dev.keyturn.net.Tunnel;
import dev.keyturn.net.tls.CheckingTrustManager;
import dev.keyturn.net.tls.IdentityKeyManager;
import dev.keyturn.net.tls.PeerCheck;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.x509.HostNames;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.SocketFactory;
import okhttp3.ConnectionPool;
import okhttp3.Dns;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import org.jspecify.annotations.Nullable;

/** Makes HTTP clients that share a pool, follow no redirect, use no proxy and always time out. */
public final class HttpClientFactory implements AutoCloseable {
    /** A handshake costs more than all that an agent is asked, so a large cluster keeps a connection to each. */
    private static final int MOST_IDLE = 1024;

    /** Each of these holds a channel of ssh open. */
    private static final int MOST_IDLE_IN_TUNNELS = 64;

    private final ConnectionPool tunnelled = new ConnectionPool(MOST_IDLE_IN_TUNNELS, 1, TimeUnit.MINUTES);
    private final OkHttpClient shared;
    private final IdentityKeyManager own;

    public HttpClientFactory(@Nullable CertifiedKey clientCertificate, Duration timeout) {
        own = new IdentityKeyManager(clientCertificate);
        shared = new OkHttpClient.Builder()
                .connectionPool(new ConnectionPool(MOST_IDLE, 1, TimeUnit.MINUTES))
                .protocols(List.of(Protocol.HTTP_1_1))
                .proxy(Proxy.NO_PROXY)
                .followRedirects(false)
                .followSslRedirects(false)
                .connectTimeout(timeout)
                .readTimeout(timeout)
                .writeTimeout(timeout)
                .callTimeout(timeout)
                .build();
    }

    /** A server name is sent as SNI and Host in place of the endpoint's host, which is still the one dialled. */
    public HttpPeer peer(Endpoint endpoint, @Nullable String serverName, PeerCheck check, @Nullable Tunnel tunnel) {
        OkHttpClient.Builder client = shared.newBuilder();
        IdentityKeyManager certificate = own.forOnePeer();
        String host = endpoint.host();
        if (endpoint.tls()) {
            CheckingTrustManager trust = new CheckingTrustManager(check);
            client.sslSocketFactory(certificate.context(trust).getSocketFactory(), trust)
                    .hostnameVerifier((name, session) -> trust.accepts(session));
            if (serverName != null && HostNames.address(serverName).isEmpty()) {
                host = serverName;
                client.dns(name -> Dns.SYSTEM.lookup(endpoint.host()));
            }
        }
        if (tunnel != null || !endpoint.socket().isEmpty()) {
            Tunnel way = tunnel != null ? tunnel : UnixSocket::here;
            // The far end looks the name up.
            // A resolver of its own also keeps this peer's connections apart in the pool.
            client.connectionPool(tunnelled)
                    .socketFactory(sockets(way, endpoint))
                    .dns(name -> List.of(InetAddress.getByAddress(endpoint.host(), new byte[] {127, 0, 0, 1})));
        }
        HttpUrl base = new HttpUrl.Builder()
                .scheme(endpoint.tls() ? "https" : "http")
                .host(host)
                .port(endpoint.port())
                .encodedPath(endpoint.prefix() + "/")
                .build();
        return new HttpPeer(endpoint, base, client.build(), certificate);
    }

    @Override
    public void close() {
        shared.dispatcher().cancelAll();
        shared.connectionPool().evictAll();
        tunnelled.evictAll();
    }

    /** Sockets through a tunnel, or to a Unix socket. OkHttp only ever asks for a socket that is not yet connected. */
    private static SocketFactory sockets(Tunnel tunnel, Endpoint target) {
        return new SocketFactory() {

            @Override
            public Socket createSocket() {
                return tunnel.socket(target);
            }

            @Override
            public Socket createSocket(String host, int port) throws IOException {
                Socket socket = createSocket();
                socket.connect(InetSocketAddress.createUnresolved(host, port));
                return socket;
            }

            @Override
            public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
                return createSocket(host, port);
            }

            @Override
            public Socket createSocket(InetAddress host, int port) throws IOException {
                return createSocket(host.getHostAddress(), port);
            }

            @Override
            public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
                    throws IOException {
                return createSocket(host, port);
            }
        };
    }
}
