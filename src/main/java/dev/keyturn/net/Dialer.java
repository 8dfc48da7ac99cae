package dev.keyturn.net;

import dev.keyturn.pki.HostNames;
import dev.keyturn.pki.Identity;
import java.net.Proxy;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import okhttp3.ConnectionPool;
import okhttp3.Dns;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import org.jspecify.annotations.Nullable;

/** Makes HTTP clients that share a pool, follow no redirect, use no proxy and always time out. */
public final class Dialer implements AutoCloseable {
    private final OkHttpClient shared;
    private final OwnCertificate own;

    public Dialer(@Nullable Identity clientCertificate, Duration timeout) {
        own = new OwnCertificate(clientCertificate);
        shared = new OkHttpClient.Builder()
                .connectionPool(new ConnectionPool(64, 1, TimeUnit.MINUTES))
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
    public HttpPeer peer(Endpoint endpoint, @Nullable String serverName, PeerCheck check) {
        OkHttpClient.Builder client = shared.newBuilder();
        OwnCertificate certificate = own.forOnePeer();
        String host = endpoint.host();
        if (endpoint.tls()) {
            CheckingTrustManager trust = new CheckingTrustManager(check);
            try {
                SSLContext context = SSLContext.getInstance("TLS");
                context.init(new KeyManager[] {certificate}, new TrustManager[] {trust}, null);
                client.sslSocketFactory(context.getSocketFactory(), trust)
                        .hostnameVerifier((name, session) -> trust.accepts(session));
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException("this Java runtime has no TLS", e);
            }
            if (serverName != null && HostNames.address(serverName).isEmpty()) {
                host = serverName;
                client.dns(name -> Dns.SYSTEM.lookup(endpoint.host()));
            }
        }
        HttpUrl base = new HttpUrl.Builder()
                .scheme(endpoint.tls() ? "https" : "http")
                .host(host)
                .port(endpoint.port())
                .build();
        return new HttpPeer(endpoint, base, client.build(), certificate);
    }

    @Override
    public void close() {
        shared.dispatcher().cancelAll();
        shared.connectionPool().evictAll();
    }
}
