package dev.keyturn.consul.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.http.HttpPeer;
import dev.keyturn.net.tls.ConnectionException;
import java.util.Set;
import java.util.function.Supplier;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;

/** Makes calls to one agent's API. The token travels in a header, and is fetched anew for each call and after a 403. */
public record ConsulHttp(HttpPeer peer, TokenSupplier credential, WriteObserver writes) implements ConsulTransport {

    public Endpoint endpoint() {
        return peer.endpoint();
    }

    @Override
    public ConsulReply send(ConsulCall call) {
        return send(call, true);
    }

    private ConsulReply send(ConsulCall call, boolean retry) {
        Secret token = tokenFor(call);
        Supplier<HttpPeer.Reply> exchange = () -> peer.send(request(call, token), call.replyLimit, call.extraTime);
        HttpPeer.Reply reply = call.isWrite() ? writes.around(call + " at " + endpoint(), exchange) : exchange.get();
        if (call.isAnsweredBy(reply.status(), reply.body())) {
            return new ConsulReply(endpoint().authority(), reply);
        }
        if (reply.status() / 100 == 3 && !call.isAddressable()) {
            throw unaddressable(call);
        }
        ConsulException failure = failure(call, token, reply);
        if (reply.status() == 403
                && call.token == null
                && retry
                && (isKnownAfterAll(call, token, failure)
                        || (!isAboutAnother(call, token) && credential.renew(token)))) {
            return send(call, false);
        }
        throw failure;
    }

    /**
     * A server that is starting knows no token at its agent endpoints, and only its ACL endpoints say why. Throws what
     * they say if it will pass.
     */
    private boolean isKnownAfterAll(ConsulCall call, Secret token, ConsulException failure) {
        if (!mayBeStarting(call, failure)) {
            return false;
        }
        HttpPeer.Reply reply = askSelf(token);
        ConsulException reason = failure(call, token, reply);
        if (reason.isPassing()) {
            throw reason;
        }
        return reply.status() == 200;
    }

    /**
     * Asks whether a starting server is behind the refusal of a call that brought its own token. Returns the reason that may
     * pass, or else the refusal.
     */
    public KeyturnException behind(ConsulCall call, ConsulException refusal) {
        if (call.token == null || !mayBeStarting(call, refusal)) {
            return refusal;
        }
        try {
            ConsulException reason = failure(call, call.token, askSelf(call.token));
            return reason.isPassing() ? reason : refusal;
        } catch (ConnectionException e) {
            // A current server with no leader may hold the question for longer than Keyturn waits.
            return e;
        }
    }

    private static boolean mayBeStarting(ConsulCall call, ConsulException failure) {
        return failure.isTokenNotFound() && !call.path.get(0).equals("acl");
    }

    private HttpPeer.Reply askSelf(Secret token) {
        ConsulCall self =
                ConsulCall.get("acl/token/self").query("consistent", "").asProbe();
        return peer.send(request(self, token), self.replyLimit);
    }

    private ConsulException failure(ConsulCall call, Secret token, HttpPeer.Reply reply) {
        return ConsulException.of(
                endpoint().authority(), call, reply.status(), token.hideIn(new String(reply.body(), UTF_8)));
    }

    /** Consul 1.7 answers 403 for a token that is missing, and renewing may run a command that mints one. */
    private boolean isAboutAnother(ConsulCall call, Secret token) {
        ConsulCall self = ConsulCall.get("acl/token/self");
        return !call.isWrite()
                && call.path.size() == 3
                && call.path.subList(0, 2).equals(self.path.subList(0, 2))
                && !call.path.equals(self.path)
                && askSelf(token).status() == 200;
    }

    public HttpPeer.Lines stream(ConsulCall call) {
        HttpPeer.Lines lines = peer.stream(request(call, tokenFor(call)));
        if (lines.status() != 200) {
            StringBuilder body = new StringBuilder(lines.status() == 403 ? "Permission denied" : "");
            lines.close();
            lines.forEach(body::append);
            throw ConsulException.of(endpoint().authority(), call, lines.status(), body.toString());
        }
        return lines;
    }

    private static KeyturnException unaddressable(ConsulCall call) {
        return new KeyturnException(
                ErrorCode.UNADDRESSABLE_ID,
                "Consul cannot take " + call + ", because the ID has \"//\", or a part that is \".\" or \"..\"",
                "have its owner use another ID; 'keyturn ghosts repair ID --action remove' can take this one away");
    }

    private Secret tokenFor(ConsulCall call) {
        return call.token == null ? credential.get() : call.token;
    }

    private Request request(ConsulCall call, Secret token) {
        // OkHttp would resolve such a segment itself, and so call another route.
        if (call.path.contains(".") || call.path.contains("..")) {
            throw unaddressable(call);
        }
        HttpUrl.Builder url = peer.url().addPathSegment("v1");
        call.path.forEach(url::addPathSegment);
        call.query.forEach(url::addQueryParameter);
        // Asking about a deleted token is logged in the same words as using one, and only the latter is damage.
        if (Set.of("acl", "internal").contains(call.path.get(0)) && !call.path.contains("self")) {
            url.setQueryParameter(ConsulCall.OWN_PROBE, "");
        }
        Request.Builder request = new Request.Builder()
                .url(url.build())
                .header("User-Agent", "keyturn")
                .method(call.method, call.body == null ? null : RequestBody.create(call.body));
        if (!token.isEmpty()) {
            // OkHttp's own refusal of a header would quote the value.
            if (!TokenText.isSendable(token.reveal())) {
                throw new BadInputException(
                        "the token has characters that an HTTP header cannot carry", "use another token");
            }
            request.header("X-Consul-Token", token.reveal());
        }
        return request.build();
    }
}
