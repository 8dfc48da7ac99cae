package dev.keyturn.join.listener;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.join.node.JoinBundle;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRoutes;
import dev.keyturn.join.token.JoinToken;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.message.Message;
import dev.keyturn.net.message.MessageServer;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The routes that nodes call to join, and to renew. Each request reads the preferences anew, so it sees what other processes have done. */
public record JoinListener(JoinTokens tokens, Predicate<String> clusters, Consumer<Visit> visits) {

    /**
     * The end of one request.
     *
     * @param id the token's; empty if the caller showed none that is known
     * @param failure null if the node was given its files
     */
    public record Visit(
            Instant time, String from, String id, @Nullable KeyturnException failure) {}

    public MessageServer listen(Endpoint address) {
        Map<String, Function<MessageServer.Call, Message>> routes = Map.of(
                JoinRoutes.OFFER, call -> answer(call, this::byToken, this::offer),
                JoinRoutes.REDEEM, call -> answer(call, this::byToken, token -> redeem(token, call)),
                JoinRoutes.RENEW, call -> answer(call, this::byKey, token -> renew(token, call)));
        return new MessageServer(address, tokens.listener(), false, routes);
    }

    /** Returns what to put in the request, for a signer that copies from it. */
    private Message offer(JoinRecord token) {
        token.requireUsable(tokens.clock().instant(), null);
        CertificateProfile profile = token.terms().profile();
        List<String> hosts = profile.names().stream()
                .filter(name -> !profile.uris().contains(name))
                .toList();
        return new Message()
                .put("common-name", profile.commonName())
                .put("organization", profile.organization())
                .put("subject", requireNonNullElse(profile.wholeSubject(), ""))
                .put("names", String.join(",", hosts))
                .put("uris", String.join("\n", profile.uris()));
    }

    private Message redeem(JoinRecord token, MessageServer.Call call) {
        JoinBundle kit = new JoinService(tokens)
                .admit(token.id(), request(call.message()), call.message().get("folder"), call.from());
        visits.accept(new Visit(tokens.clock().instant(), call.from(), token.id(), null));
        return kit.message();
    }

    private Message renew(JoinRecord token, MessageServer.Call call) {
        RenewalService.Reissue reissue = new RenewalService(tokens)
                .reissue(token, request(call.message()), call.message().get("certificate"), call.from());
        visits.accept(new Visit(tokens.clock().instant(), call.from(), token.id(), null));
        return reissue.message();
    }

    private static CertificateRequest request(Message message) {
        return CertificateRequest.read(message.get("csr").getBytes(UTF_8), "the request");
    }

    private Message answer(
            MessageServer.Call call, Function<Message, JoinRecord> caller, Function<JoinRecord, Message> route) {
        String id = "";
        try {
            JoinRecord token = caller.apply(call.message());
            if (!clusters.test(token.cluster())) {
                throw RejectionException.refused(
                        ErrorCode.OTHER_CLUSTER,
                        "the listener does not serve this token's cluster",
                        "start it without --cluster");
            }
            id = token.id();
            return route.apply(token);
        } catch (KeyturnException e) {
            visits.accept(new Visit(tokens.clock().instant(), call.from(), id, e));
            boolean passing =
                    e instanceof ConsulException consul ? consul.isPassing() : e.code() == ErrorCode.UNREACHABLE;
            if (passing) {
                throw RejectionException.busy(
                        e.code(), "at the listener, " + e.getMessage(), "check the cluster's health");
            }
            throw e;
        }
    }

    private JoinRecord byKey(Message message) {
        return RenewalService.authenticate(tokens.preferences(), message.get("id"), request(message));
    }

    private JoinRecord byToken(Message message) {
        JoinToken shown = JoinToken.parse(message.get("token"), "the request");
        return tokens.records()
                .find(shown.id())
                .filter(each -> Secret.of(each.secretHash()).equals(Secret.of(shown.secretHash())))
                .orElseThrow(() -> RejectionException.refused(
                        ErrorCode.JOIN_TOKEN_UNKNOWN,
                        "the listener does not know this join token",
                        "it may have ended long ago, or its cluster was removed; ask for a new one"));
    }
}
