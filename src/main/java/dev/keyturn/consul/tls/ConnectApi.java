package dev.keyturn.consul.tls;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import dev.keyturn.consul.client.RoundTripWriter;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import java.security.KeyPair;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** Calls the routes of the Connect CA that make or take a private key, and reads an agent's own copy of the roots. */
public record ConnectApi(ConsulTransport consul) {
    /**
     * Holds a service's certificate.
     *
     * @param index to wait beyond; it may step back
     */
    public record Leaf(CertifiedKey identity, long index) {}

    /**
     * Holds what may be told of the CA's configuration.
     *
     * @param ownRoot the operator supplied its certificate
     */
    public record Provider(String name, boolean ownRoot) {
        public boolean isBuiltIn() {
            return name.equals("consul");
        }
    }

    /** Waits for at most that long for one beyond the index. The agent renews it. */
    public Leaf leaf(String service, long index, Duration wait) {
        ConsulReply reply = consul.send(ConsulCall.get("agent/connect/ca/leaf", service)
                .query("index", Long.toString(index))
                .query("wait", wait.toMillis() + "ms"));
        JsonNode json = reply.json();
        return new Leaf(
                new CertifiedKey(
                        json.path("CertPEM").asText(""),
                        Secret.of(json.path("PrivateKeyPEM").asText(""))),
                reply.index());
    }

    public ConnectCa agentsRoots() {
        return ConnectCa.of(consul.get("agent/connect/ca/roots").json());
    }

    /** After a snapshot restore, an agent's copy may be wrong for ten minutes. */
    public ConnectCa serversRoots() {
        return ConnectCa.of(consul.get("connect/ca/roots").json());
    }

    /** Before 1.7.10 and 1.8.6, operator:read is enough to read the CA's configuration. */
    public static boolean showsKeyToReaders(String version) {
        return version.matches("1\\.([0-6]\\.\\d+|7\\.\\d|8\\.[0-5])(\\D.*)?");
    }

    /** Returns the names of the policies that give operator:read. */
    public List<String> policiesOfReaders() {
        Pattern reads = Pattern.compile("operator\"?\\s*[=:]\\s*\"read\"");
        return consul.get("acl/policies").list(json -> json.path("ID").asText()).stream()
                .map(id -> consul.get("acl/policy", id).json())
                .filter(policy -> reads.matcher(policy.path("Rules").asText("")).find())
                .map(policy -> policy.path("Name").asText())
                .toList();
    }

    public Provider provider() {
        JsonNode json = configuration();
        return new Provider(
                json.path("Provider").asText(""),
                !json.at("/Config/RootCert").asText("").isEmpty());
    }

    /** Consul makes a root for the key, has the old one cross-sign it, and keeps all other settings. */
    public void rotate(KeyPair keys) {
        ObjectNode next = configuration().deepCopy();
        next.remove(List.of("State", "ForceWithoutCrossSigning", "CreateIndex", "ModifyIndex"));
        next.withObjectProperty("Config")
                .remove(List.of("RootCert", "PrivateKeyType", "PrivateKeyBits"))
                .put("PrivateKey", Keys.pem(keys.getPrivate()).reveal());
        RoundTripWriter.send(consul, ConsulCall.put("connect/ca/configuration"), next);
    }

    private JsonNode configuration() {
        return consul.get("connect/ca/configuration").json();
    }
}
