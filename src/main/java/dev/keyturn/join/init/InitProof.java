package dev.keyturn.join.init;

import dev.keyturn.base.Secret;
import dev.keyturn.net.message.Message;

/** Holds what the two messages of one exchange are bound to. Each carries a MAC of this, of its direction and of its own fields. */
record InitProof(
        InitToken token,
        String route,
        String peers,
        String clientNonce,
        String serverNonce,
        String clientKey,
        String serverKey) {
    static final String HELLO = "/v1/init/hello";
    static final String ENROL = "/v1/init/enrol";
    static final String DONE = "/v1/init/done";
    static final String REQUEST = "request";
    static final String REPLY = "reply";

    private static final String MAC = "mac";

    Message sign(String direction, Message message) {
        return message.put(MAC, mac(direction, message));
    }

    boolean holds(String direction, Message message) {
        return Secret.of(message.find(MAC).orElse("")).equals(Secret.of(mac(direction, message)));
    }

    private String mac(String direction, Message message) {
        Message covered = new Message()
                .put("protocol", "keyturn init 1")
                .put("direction", direction)
                .put("route", route)
                .put("peers", peers)
                .put("client-nonce", clientNonce)
                .put("server-nonce", serverNonce)
                .put("client-key", clientKey)
                .put("server-key", serverKey);
        message.names().stream()
                .filter(name -> !name.equals(MAC))
                .forEach(name -> covered.put("field:" + name, message.get(name)));
        return token.mac(covered.encode());
    }
}
