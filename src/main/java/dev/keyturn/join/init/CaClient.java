package dev.keyturn.join.init;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.net.message.Message;
import dev.keyturn.net.message.MessageClient;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.pki.file.CertifiedKey;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Another node's calls to the first. Only an answer that proves the token is believed; anything else is tried again. */
record CaClient(
        InitToken token, InitPeers peers, CertifiedKey own, Cancellation cancellation, Consumer<String> progress) {

    Message call(String route, Message request, Deadline deadline) {
        Message reply;
        try (MessageClient client = new MessageClient(peers.first(), own, deadline, cancellation)) {
            reply = client.persist(
                    () -> exchange(client, route, request), failure -> true, progress, last -> overdue(last, deadline));
        }
        if (reply.find("code").isPresent()) {
            throw new KeyturnException(
                    ErrorCode.named(reply.get("code")).orElse(ErrorCode.LISTENER_REFUSED),
                    reply.get("message"),
                    reply.get("hint"));
        }
        return reply;
    }

    private Message exchange(MessageClient client, String route, Message request) {
        AtomicReference<String> serverKey = new AtomicReference<>("");
        String challenge =
                client.post(InitProof.HELLO, new Message(), serverKey::set).get("server-nonce");
        InitProof proof = new InitProof(
                token,
                route,
                peers.text(),
                InitToken.nonce(),
                challenge,
                own.keyDigest(),
                requireNonNull(serverKey.get()));
        request.put("peer", peers.self().authority())
                .put("client-nonce", proof.clientNonce())
                .put("server-nonce", challenge);
        Message reply = client.post(route, proof.sign(InitProof.REQUEST, request), proof.serverKey(), this::unproven);
        if (!proof.holds(InitProof.REPLY, reply)) {
            throw unproven();
        }
        return reply;
    }

    private RejectionException unproven() {
        return RejectionException.refused(
                ErrorCode.INIT_TOKEN_REFUSED,
                "what answers at " + peers.first().authority() + " did not prove the init token",
                "");
    }

    private KeyturnException overdue(KeyturnException last, Deadline deadline) {
        boolean unproven = last.code() == ErrorCode.INIT_TOKEN_REFUSED;
        return new KeyturnException(
                unproven ? ErrorCode.INIT_TOKEN_REFUSED : ErrorCode.TIMED_OUT,
                "after " + Durations.format(deadline.length()) + " the first peer, "
                        + peers.first().authority() + ", is still missing: " + last.getMessage(),
                unproven
                        ? "every node needs the same init token and the same --peers, in the same order"
                        : "start 'keyturn init' there, and run this again; if it has finished there, admit this node with a join token");
    }
}
