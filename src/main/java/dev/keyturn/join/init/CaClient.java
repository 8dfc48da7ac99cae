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
final class CaClient implements AutoCloseable {
    private final InitToken token;
    private final InitPeers peers;
    private final String ownKey;
    private final Deadline deadline;
    private final MessageClient client;

    CaClient(InitToken token, InitPeers peers, CertifiedKey own, Deadline deadline, Cancellation cancellation) {
        this.token = token;
        this.peers = peers;
        this.ownKey = own.keyDigest();
        this.deadline = deadline;
        this.client = new MessageClient(peers.first(), own, deadline, cancellation);
    }

    Message call(String route, Message request, Consumer<String> progress) {
        Message reply = client.persist(() -> exchange(route, request), failure -> true, progress, this::overdue);
        if (reply.find("code").isPresent()) {
            throw new KeyturnException(
                    ErrorCode.named(reply.get("code")).orElse(ErrorCode.LISTENER_REFUSED),
                    reply.get("message"),
                    reply.get("hint"));
        }
        return reply;
    }

    private Message exchange(String route, Message request) {
        AtomicReference<String> serverKey = new AtomicReference<>("");
        String challenge =
                client.post(InitProof.HELLO, new Message(), serverKey::set).get("server-nonce");
        InitProof proof = new InitProof(
                token, route, peers.text(), InitToken.nonce(), challenge, ownKey, requireNonNull(serverKey.get()));
        request.put("peer", peers.self().authority())
                .put("client-nonce", proof.clientNonce())
                .put("server-nonce", challenge);
        Message reply = client.post(route, proof.sign(InitProof.REQUEST, request), key -> {
            if (!key.equals(proof.serverKey())) {
                throw unproven();
            }
        });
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

    private KeyturnException overdue(KeyturnException last) {
        boolean unproven = last.code() == ErrorCode.INIT_TOKEN_REFUSED;
        return new KeyturnException(
                unproven ? ErrorCode.INIT_TOKEN_REFUSED : ErrorCode.TIMED_OUT,
                "after " + Durations.format(deadline.length()) + " the first peer, "
                        + peers.first().authority() + ", is still missing: " + last.getMessage(),
                unproven
                        ? "every node needs the same init token and the same --peers, in the same order"
                        : "start 'keyturn init' there, and run this again; if it has finished there, admit this node with a join token");
    }

    @Override
    public void close() {
        client.close();
    }
}
