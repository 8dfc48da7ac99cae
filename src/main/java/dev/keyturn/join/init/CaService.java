package dev.keyturn.join.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.message.Message;
import dev.keyturn.net.message.MessageServer;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.CertificateRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** The first node's listener. It answers only a listed peer that has proved the token, and no bad request ends it. */
final class CaService {
    private static final int MOST_CHALLENGES = 4096;

    private final InitToken token;
    private final InitPeers peers;
    private final FoundingCa founding;
    private final Consumer<String> progress;
    private final CertifiedKey own;
    private final String ownKey;
    private final String handshake;
    private final Map<String, String> challenges = new LinkedHashMap<>();
    private final Set<String> refused = ConcurrentHashMap.newKeySet();

    CaService(InitToken token, InitPeers peers, FoundingCa founding, CertifiedKey own, Consumer<String> progress) {
        this.token = token;
        this.peers = peers;
        this.founding = founding;
        this.progress = progress;
        this.own = own;
        this.ownKey = own.keyDigest();
        this.handshake = token.mac(new Message().put("served", peers.text()).encode());
    }

    List<String> missing() {
        List<String> served = founding.folder().served(handshake);
        return peers.addresses().stream()
                .skip(1)
                .filter(peer -> !served.contains(peer))
                .toList();
    }

    MessageServer listen() {
        Map<String, Function<MessageServer.Call, Message>> routes = Map.of(
                InitProof.HELLO,
                this::challenge,
                InitProof.ENROL,
                call -> proven(InitProof.ENROL, call, peer -> enrol(peer, call.message())),
                InitProof.DONE,
                call -> proven(InitProof.DONE, call, this::done));
        return new MessageServer(peers.listen(), own, true, routes);
    }

    private synchronized Message challenge(MessageServer.Call call) {
        if (challenges.size() >= MOST_CHALLENGES) {
            challenges.remove(challenges.keySet().iterator().next());
        }
        String nonce = InitToken.nonce();
        challenges.put(nonce, call.clientKey());
        return new Message().put("server-nonce", nonce);
    }

    /** Each nonce is good once, and for the key that asked for it. */
    private synchronized boolean spend(String nonce, String clientKey) {
        return challenges.remove(nonce, clientKey);
    }

    private Message proven(String route, MessageServer.Call call, Function<Endpoint, Message> answer) {
        Message request = call.message();
        InitProof proof = new InitProof(
                token,
                route,
                peers.text(),
                request.get("client-nonce"),
                request.get("server-nonce"),
                call.clientKey(),
                ownKey);
        if (!spend(proof.serverNonce(), call.clientKey()) || !proof.holds(InitProof.REQUEST, request)) {
            if (refused.size() < MOST_CHALLENGES && refused.add(call.from())) {
                progress.accept("Refused " + call.from() + ": it did not prove the same init token and list of peers.");
            }
            throw RejectionException.refused(
                    ErrorCode.INIT_TOKEN_REFUSED, "the first node does not accept this node's proof", "");
        }
        Message reply;
        try {
            String claimed = request.get("peer");
            reply = answer.apply(peers.all().stream()
                    .skip(1)
                    .filter(peer -> peer.authority().equals(claimed))
                    .findFirst()
                    .orElseThrow(() -> new KeyturnException(
                            ErrorCode.NOT_A_PEER,
                            claimed + " is not one of the other peers",
                            "give each node its own --advertise")));
        } catch (KeyturnException e) {
            progress.accept("Refused " + call.from() + ": " + e.getMessage() + ".");
            // Inside the proof, since the peer gives up on it.
            reply = new Message()
                    .put("code", e.code().word())
                    .put("message", e.getMessage())
                    .put("hint", e.hint());
        }
        return proof.sign(InitProof.REPLY, reply);
    }

    private Message enrol(Endpoint peer, Message request) {
        Message reply = new Message()
                .put("ca", Certificates.join(founding.bundle()))
                .put("signer", founding.authority().chainPem());
        request.find("csr").ifPresent(csr -> {
            if (!missing().contains(peer.authority())) {
                throw new KeyturnException(
                        ErrorCode.ALREADY_SERVED,
                        peer.authority() + " already has its certificate",
                        "give each node its own --advertise; admit one that lost its folder with a join token");
            }
            CertificateRequest wanted = CertificateRequest.read(csr.getBytes(UTF_8), "the request");
            reply.put("certificate", Certificates.join(founding.sign(wanted, peer.host())));
        });
        return reply;
    }

    private Message done(Endpoint peer) {
        if (missing().contains(peer.authority())) {
            progress.accept(peer.authority() + " has its certificate.");
            founding.folder().markServed(handshake, peer.authority());
        }
        return new Message();
    }
}
