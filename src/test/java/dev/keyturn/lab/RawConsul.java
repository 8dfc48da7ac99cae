package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.keyturn.net.tls.IdentityKeyManager;
import dev.keyturn.pki.file.CertifiedKey;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** The tests' own view of a Consul API. It shares no code with Keyturn's client, so it can judge that one. */
public final class RawConsul {
    public static final ObjectMapper JSON = new ObjectMapper();

    private final OkHttpClient client;
    private final String base;
    private final String token;
    private final Consumer<String> afterMaking;

    public record Answer(int status, String body) {
        public JsonNode json() {
            assertThat(status).as(body).isEqualTo(200);
            return Io.get(() -> JSON.readTree(body));
        }
    }

    /** A token that a test made. */
    public record Token(String accessor, String secret) {}

    public RawConsul(String base, List<X509Certificate> authorities, CertifiedKey identity, String token) {
        this(client(authorities, identity), base, token, secret -> {});
    }

    private RawConsul(OkHttpClient client, String base, String token, Consumer<String> afterMaking) {
        this.afterMaking = afterMaking;
        this.client = client;
        this.base = base;
        this.token = token;
    }

    public RawConsul as(String other) {
        return new RawConsul(client, base, other, afterMaking);
    }

    /** Hands the secret of each token that is made here to the action. */
    RawConsul afterMakingToken(Consumer<String> action) {
        return new RawConsul(client, base, token, action);
    }

    public Answer call(String method, String path, Object body) {
        return Io.get(() -> {
            String text = body == null || body instanceof String ? (String) body : JSON.writeValueAsString(body);
            Request request = new Request.Builder()
                    .url(base + "/v1/" + path)
                    .header("X-Consul-Token", token)
                    .method(method, text == null ? null : RequestBody.create(text.getBytes(UTF_8)))
                    .build();
            try (Response response = client.newCall(request).execute()) {
                return new Answer(response.code(), response.body().string());
            }
        });
    }

    public byte[] saveSnapshot() {
        return snapshot("GET", null);
    }

    public void restoreSnapshot(byte[] snapshot) {
        snapshot("PUT", RequestBody.create(snapshot));
    }

    private byte[] snapshot(String method, RequestBody body) {
        return Io.get(() -> {
            try (Response response = client.newCall(new Request.Builder()
                            .url(base + "/v1/snapshot")
                            .header("X-Consul-Token", token)
                            .method(method, body)
                            .build())
                    .execute()) {
                assertThat(response.code()).isEqualTo(200);
                return response.body().bytes();
            }
        });
    }

    public JsonNode get(String path) {
        return call("GET", path, null).json();
    }

    public JsonNode put(String path, Object body) {
        return call("PUT", path, body).json();
    }

    public void delete(String path) {
        call("DELETE", path, null).json();
    }

    /** Returns the new policy's ID. */
    public String policy(String rules) {
        return put(
                        "acl/policy",
                        Map.of("Name", "policy-" + UUID.randomUUID().toString().substring(0, 8), "Rules", rules))
                .path("ID")
                .asText();
    }

    public Token token(Map<String, ?> fields) {
        JsonNode made = put("acl/token", fields);
        afterMaking.accept(made.path("SecretID").asText());
        return new Token(made.path("AccessorID").asText(), made.path("SecretID").asText());
    }

    public Token token(String description, String rules) {
        return token(Map.of("Description", description, "Policies", List.of(Map.of("ID", policy(rules)))));
    }

    public Token managementToken(String description) {
        return token(Map.of("Description", description, "Policies", List.of(Map.of("Name", "global-management"))));
    }

    public JsonNode read(String accessor) {
        return get("acl/token/" + accessor);
    }

    public String secretOf(String accessor) {
        return read(accessor).path("SecretID").asText();
    }

    public boolean works(String secret) {
        return as(secret).call("GET", "acl/token/self", null).status() == 200;
    }

    public boolean exists(String accessor) {
        return get("acl/tokens").findValuesAsText("AccessorID").contains(accessor);
    }

    public List<String> accessorsDescribed(String description) {
        return get("acl/tokens")
                .valueStream()
                .filter(each -> each.path("Description").asText().equals(description))
                .map(each -> each.path("AccessorID").asText())
                .toList();
    }

    /** The IDs of the instances that the catalog sends traffic to. */
    public List<String> passing(String service) {
        return get("health/service/" + service + "?passing")
                .valueStream()
                .map(each -> each.at("/Service/ID").asText())
                .sorted()
                .toList();
    }

    /** A service with one TTL check that passes, and will for ten minutes. */
    public void register(String service) {
        put("agent/service/register", Map.of("Name", service, "Check", Map.of("TTL", "10m", "Status", "passing")));
    }

    public String value(String key) {
        return new String(
                Base64.getDecoder()
                        .decode(get("kv/" + key).path(0).path("Value").asText()),
                UTF_8);
    }

    /** Keyturn's markers, on all nodes, services and checks. */
    public List<String> markers() {
        JsonNode nodes = get("catalog/nodes");
        Stream<JsonNode> services = nodes.findValuesAsText("Node").stream()
                .flatMap(node -> get("catalog/node/" + node).path("Services").valueStream());
        return Stream.concat(
                        Stream.concat(nodes.valueStream(), services)
                                .flatMap(each -> each.path("Meta").propertyStream())
                                .map(Map.Entry::getKey),
                        get("health/state/any").findValuesAsText("Notes").stream())
                .filter(text -> text.contains("keyturn-"))
                .toList();
    }

    static SSLContext tls(List<X509Certificate> authorities, CertifiedKey identity) throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                new KeyManager[] {new IdentityKeyManager(identity)}, new TrustManager[] {trusting(authorities)}, null);
        return context;
    }

    static X509TrustManager trusting(List<X509Certificate> authorities) throws Exception {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        for (X509Certificate authority : authorities) {
            store.setCertificateEntry("ca" + store.size(), authority);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        return (X509TrustManager) trust.getTrustManagers()[0];
    }

    /** Client agents' certificates name their role and not their address. */
    private static OkHttpClient client(List<X509Certificate> authorities, CertifiedKey identity) {
        return Io.get(() -> new OkHttpClient.Builder()
                .proxy(java.net.Proxy.NO_PROXY)
                .sslSocketFactory(tls(authorities, identity).getSocketFactory(), trusting(authorities))
                .hostnameVerifier((host, session) -> true)
                .build());
    }
}
