package dev.keyturn.net.http;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.net.tls.IdentityKeyManager;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.SSLException;
import okhttp3.Call;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okio.BufferedSource;

/** HTTP calls to one verified peer, with each way of failing given its name and remedy. */
public record HttpPeer(Endpoint endpoint, HttpUrl base, OkHttpClient client, IdentityKeyManager own) {
    private static final int LONGEST_LINE = 1 << 20;

    /** This reply has been read whole. */
    @SuppressWarnings("ArrayRecordComponent") // Replies are large, and are neither compared nor kept.
    public record Reply(int status, Headers headers, byte[] body) {}

    /** This reply goes on, line by line, until either side ends it. */
    public record Lines(Call call, Response response) implements AutoCloseable {

        public int status() {
            return response.code();
        }

        /** Blocks until the stream ends, breaks or is closed. */
        public void forEach(Consumer<String> reader) {
            try (response) {
                BufferedSource source = response.body().source();
                source.timeout().clearTimeout();
                while (!source.exhausted()) {
                    reader.accept(source.readUtf8LineStrict(LONGEST_LINE));
                }
            } catch (IOException e) {
                Logger.getLogger(HttpPeer.class.getName()).log(Level.FINE, "a stream ended", e);
            }
        }

        @Override
        public void close() {
            call.cancel();
        }
    }

    public HttpUrl.Builder url() {
        return base.newBuilder();
    }

    /** A reply of more than {@code limit} bytes is refused. */
    public Reply send(Request request, int limit) {
        return send(request, limit, Duration.ZERO);
    }

    /** Sends a request whose reply may take that much longer than usual. */
    public Reply send(Request request, int limit, Duration extraTime) {
        Duration timeout = extraTime.plusMillis(client.callTimeoutMillis());
        OkHttpClient caller = extraTime.isZero()
                ? client
                : client.newBuilder().readTimeout(timeout).callTimeout(timeout).build();
        try (Response response = caller.newCall(request).execute()) {
            byte[] body = response.body().contentLength() > limit
                    ? null
                    : response.body().byteStream().readNBytes(limit + 1);
            if (body == null || body.length > limit) {
                throw new KeyturnException(
                        ErrorCode.REPLY_TOO_LARGE,
                        "the reply of " + endpoint.authority() + " is larger than " + (limit >> 20) + " MiB",
                        "");
            }
            return new Reply(response.code(), response.headers(), body);
        } catch (IOException e) {
            throw diagnose(e);
        }
    }

    /** The timeout covers the reply's head; the body may stay silent. It is not compressed, which would hold lines back. */
    public Lines stream(Request request) {
        Call call = client.newBuilder()
                .callTimeout(Duration.ZERO)
                .readTimeout(Duration.ZERO)
                .build()
                .newCall(request.newBuilder()
                        .header("Accept-Encoding", "identity")
                        .build());
        CompletableFuture<Boolean> answered = new CompletableFuture<>();
        CompletableFuture.delayedExecutor(client.callTimeoutMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> {
                    if (answered.complete(false)) {
                        call.cancel();
                    }
                });
        try {
            Response response = call.execute();
            answered.complete(true);
            return new Lines(call, response);
        } catch (IOException e) {
            throw diagnose(answered.complete(true) ? e : new InterruptedIOException());
        }
    }

    private KeyturnException diagnose(IOException failure) {
        String peer = endpoint.authority();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof KeyturnException named) {
                return named;
            }
        }
        String detail = InputFiles.reason(failure);
        if (failure instanceof UnknownHostException) {
            return ConnectionException.unresolved(endpoint.host(), failure);
        }
        if (failure instanceof InterruptedIOException) {
            // Whatever drops one connection's packets, such as a VPN that reconnects, drops the idle ones' too.
            client.connectionPool().evictAll();
            return ConnectionException.timedOut(peer, Duration.ofMillis(client.callTimeoutMillis()), failure);
        }
        if (failure instanceof ConnectException || failure instanceof NoRouteToHostException) {
            return ConnectionException.unreachable(
                    "cannot connect to " + peer,
                    "check that the server runs there, and that its API listens on that address and port",
                    failure);
        }
        if (detail.contains("Unsupported or unrecognized SSL message") || detail.contains("plaintext connection")) {
            return new ConnectionException(
                    ErrorCode.PLAIN_HTTP_PORT,
                    peer + " speaks plain HTTP, not HTTPS",
                    "use the agent's HTTPS port (ports.https, often 8501)"
                            + (Endpoint.isLoopback(endpoint.host()) ? ", or write http://" + peer : ""),
                    failure);
        }
        // On TLS 1.3 the refusal comes after the handshake, as an alert or as a connection that is simply gone.
        if (own.wasRequested() && !own.isPresent()) {
            return new ConnectionException(
                    ErrorCode.CLIENT_CERTIFICATE_WANTED,
                    peer + " wants a client certificate",
                    "give a client certificate and its key, such as those from 'consul tls cert create -cli'",
                    failure);
        }
        if (own.wasRequested() && failure instanceof SSLException && detail.contains("alert")) {
            return new ConnectionException(
                    ErrorCode.CLIENT_CERTIFICATE_REFUSED,
                    peer + " refused the client certificate",
                    "use one that is still valid and comes from the cluster's CA",
                    failure);
        }
        return ConnectionException.unreachable(
                "the connection to " + peer + " broke: " + detail,
                "check that this is the server's HTTPS port"
                        + (own.wasRequested() ? ", and that it accepts the client certificate" : ""),
                failure);
    }
}
