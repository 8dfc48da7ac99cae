package dev.keyturn.cockroach;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Secret;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.net.tls.IdentityKeyManager;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.x509.Cert;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;
import mockwebserver3.Dispatcher;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import mockwebserver3.RecordedRequest;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A stand-in for one node of CockroachDB 23 to 26, whose default virtual cluster is "app". Its files are in the folder
 * "certs". It serves the copies in "loaded", which a reload makes.
 */
final class CurrentNode implements BeforeEachCallback, AfterEachCallback {
    static final String PASSWORD = "tick tock";
    static final String SYSTEM_SESSION = "CIGAj+zT/0Y2PBxIQc3lzdGVtAA==";
    static final String APP_SESSION = "CIKAj+zT/0Y2PBxIQYXBwAAAAAA==";
    static final String BOTH_SESSIONS = "\"" + APP_SESSION + ",app," + SYSTEM_SESSION + ",system\"";

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String CA_SUBJECT = "/O=Cockroach/CN=Cockroach CA";

    final List<String> flags = new CopyOnWriteArrayList<>();
    final List<String> environment = new CopyOnWriteArrayList<>();
    final List<String> moreGauges = new CopyOnWriteArrayList<>();
    final List<RecordedRequest> requests = new CopyOnWriteArrayList<>();
    /** By path, what it answers in place of the usual. */
    final Map<String, MockResponse> replies = new ConcurrentHashMap<>();

    volatile String loginCookie = BOTH_SESSIONS;
    volatile String version = "v25.4.1";
    Openssl shell;

    private final Admin admin;
    private final MockWebServer http = new MockWebServer();
    private ServerSocket sql;

    CurrentNode(Admin admin) {
        this.admin = admin;
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        Stream.of(PASSWORD, SYSTEM_SESSION, APP_SESSION).forEach(admin::neverLeak);
        shell = new Openssl(admin.path(""));
        shell.make("ca", CA_SUBJECT, null, 900, Openssl.CA);
        shell.sh("mkdir certs loaded; cp ca.pem certs/ca.crt");
        issue("/O=Cockroach/CN=node", "");
        http.useHttps(tls().getSocketFactory());
        http.setDispatcher(new Dispatcher() {
            @Override
            public MockResponse dispatch(RecordedRequest request) {
                requests.add(request);
                return answer(request);
            }
        });
        http.start(InetAddress.getLoopbackAddress(), 0);
        sql = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        Thread thread = new Thread(this::serveSql, "stand-in-sql");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        http.close();
        sql.close();
    }

    /** Gives it a certificate for its address and these further names, such as ",DNS:node". */
    void issue(String subject, String moreNames) {
        shell.make("node", subject, "ca", 300, "subjectAltName=IP:127.0.0.1" + moreNames);
        shell.sh("cp node.pem certs/node.crt; cp node-key.pem certs/node.key; chmod 600 certs/node.key");
        reload();
    }

    /** As CockroachDB makes one, it has the name of the nodes' own CA unless another is given. */
    Cert addTenantCa(String... subject) {
        shell.make("tenants", subject.length == 0 ? CA_SUBJECT : subject[0], null, 800, Openssl.CA);
        shell.sh("cp tenants.pem certs/ca-client-tenant.crt");
        reload();
        return certificates("tenants.pem").get(0);
    }

    void reload() {
        shell.sh(reloadCommand());
    }

    List<Cert> certificates(String file) {
        Path path = admin.path(file);
        return Files.exists(path) ? Certificates.split(Io.read(path)) : List.of();
    }

    String sqlAddress() {
        return "127.0.0.1:" + sql.getLocalPort();
    }

    /** Saves the cluster as "db". */
    Admin.Result add(String... login) {
        return admin.run(Stream.concat(
                        Stream.of(
                                "cluster",
                                "add",
                                "db",
                                "--json",
                                "--cockroach",
                                httpAddress(),
                                "--ca-file",
                                shell.path("ca.pem")),
                        Stream.of(login))
                .toArray(String[]::new));
    }

    Admin.Result addWithCookie(String saved) {
        return add("--cookie-file", admin.file("cookie", saved).toString());
    }

    void addSignedIn() {
        addWithCookie("session=" + SYSTEM_SESSION).exits(0);
    }

    void addHostAccess() {
        admin.run("host", "add", "*", "--local", "--reload", reloadCommand()).exits(0);
    }

    void importCa() {
        admin.run("ca", "import", "--cert", shell.path("ca.pem"), "--key", shell.path("ca-key.pem"))
                .exits(0);
    }

    static MockResponse reply(int status, String body) {
        return new MockResponse.Builder().code(status).body(body).build();
    }

    static String error(int code, String message) {
        return "{\"error\": \"%2$s\", \"code\": %1$d, \"message\": \"%2$s\", \"details\": []}".formatted(code, message);
    }

    private String reloadCommand() {
        return "cp " + shell.path("certs") + "/*.crt " + shell.path("certs/node.key") + " " + shell.path("loaded");
    }

    private String httpAddress() {
        return "127.0.0.1:" + http.getPort();
    }

    private MockResponse answer(RecordedRequest request) {
        String path = request.getUrl().encodedPath();
        if (replies.containsKey(path)) {
            return replies.get(path);
        }
        Map<String, String> cookies = cookies(request);
        String header = request.getHeaders().get("X-Cockroach-Tenant");
        boolean system = (header != null ? header : cookies.getOrDefault("tenant", "app")).equals("system");
        return switch (path) {
            case "/login" -> login(request);
            case "/logout" -> reply(200, "");
            case "/health" -> reply(system ? 200 : 503, "{}");
            case "/_status/vars" -> reply(200, system ? gauges() : "node_id{tenant=\"app\"} 7\n");
            case "/_status/nodes", "/_status/certificates/1" ->
                system && session(cookies).equals(SYSTEM_SESSION)
                        ? reply(200, path.endsWith("nodes") ? nodes() : loadedCertificates())
                        : reply(401, "a valid authentication cookie is required\n");
            default -> reply(404, "404 page not found\n");
        };
    }

    private MockResponse login(RecordedRequest request) {
        if (!Io.get(() -> JSON.readTree(request.getBody().utf8()))
                .path("password")
                .asText()
                .equals(PASSWORD)) {
            String refusal = error(16, "the provided credentials did not match any account on the server");
            return reply(401, refusal + "\n" + refusal);
        }
        return new MockResponse.Builder()
                .addHeader("Set-Cookie", "session=" + loginCookie + "; Path=/; HttpOnly; Secure")
                .addHeader("Set-Cookie", "tenant=app; Path=/; Secure")
                .build();
    }

    /** The first of each name counts, without its quotes. */
    private static Map<String, String> cookies(RecordedRequest request) {
        Map<String, String> cookies = new HashMap<>();
        request.getHeaders().values("Cookie").stream()
                .flatMap(header -> Stream.of(header.split("; *", -1)))
                .map(cookie -> cookie.split("=", 2))
                .forEach(pair -> cookies.putIfAbsent(pair[0], pair[1].replaceFirst("^\"(.*)\"$", "$1")));
        return cookies;
    }

    /** The tenant cookie picks from a list, and the header has no say in that. */
    private static String session(Map<String, String> cookies) {
        List<String> parts = List.of(cookies.getOrDefault("session", "").split(",", -1));
        int name = parts.indexOf(cookies.getOrDefault("tenant", "app"));
        return parts.size() == 1 ? parts.get(0) : name > 0 ? parts.get(name - 1) : "";
    }

    private Map<String, Long> expiries() {
        Map<String, Long> expiries = new HashMap<>();
        for (String name : Set.of("ca", "node", "ca-client-tenant")) {
            List<Cert> file = certificates("loaded/" + name + ".crt");
            expiries.put(
                    "security.certificate.expiration." + name,
                    file.isEmpty() ? 0 : file.get(0).notAfter().getEpochSecond());
        }
        return expiries;
    }

    private String gauges() {
        String labels = "node_id=\"1\",tenant=\"system\"";
        List<String> lines = new ArrayList<>();
        lines.add("node_id{%1$s,advertise_addr=\"%2$s\",http_addr=\"%3$s\",sql_addr=\"%2$s\"} 1"
                .formatted(labels, sqlAddress(), httpAddress()));
        lines.add("build_timestamp{%s,tag=\"%s\",go_version=\"go1.23.12\"} 1.7644e+09".formatted(labels, version));
        expiries().forEach((name, end) -> lines.add(name.replaceAll("[.-]", "_") + "{" + labels + "} " + end));
        lines.addAll(moreGauges);
        return String.join("\n", lines) + "\n";
    }

    /** Node 2 has been decommissioned. */
    private String nodes() {
        ObjectNode reply = JSON.createObjectNode();
        ObjectNode node = reply.withArray("nodes").addObject();
        ObjectNode description = node.putObject("desc").put("nodeId", 1).put("buildTag", version);
        description.putObject("address").put("addressField", sqlAddress());
        description.putObject("sqlAddress").put("addressField", sqlAddress());
        description.putObject("httpAddress").put("addressField", httpAddress());
        expiries().forEach(node.putObject("metrics")::put);
        flags.forEach(
                node.putArray("args").add("cockroach").add("start").add("--certs-dir=" + shell.path("certs"))::add);
        environment.forEach(node.putArray("env")::add);
        reply.withArray("nodes").addObject().putObject("desc").put("nodeId", 2);
        reply.putObject("livenessByNodeId").put("1", 3).put("2", 5);
        return reply.toString();
    }

    /** It has no PEM, and leaves the tenants' files out. */
    private String loadedCertificates() {
        return "{\"certificates\": [" + described(0, certificates("loaded/ca.crt")) + ","
                + described(1, certificates("loaded/node.crt")) + "]}";
    }

    static String described(int type, List<Cert> file) {
        return file.stream()
                .map(each ->
                        "{\"subject\": \"CommonName=%s, Organization=Cockroach\", \"validFrom\": \"%d000000000\", \"validUntil\": \"%d000000000\"}"
                                .formatted(
                                        each.commonName(),
                                        each.notBefore().getEpochSecond(),
                                        each.notAfter().getEpochSecond()))
                .collect(joining(",", "{\"type\": " + type + ", \"errorMessage\": \"\", \"fields\": [", "]}"));
    }

    private void serveSql() {
        while (!sql.isClosed()) {
            try (Socket plain = sql.accept()) {
                plain.getInputStream().readNBytes(8);
                plain.getOutputStream().write('S');
                try (SSLSocket socket = (SSLSocket) tls().getSocketFactory().createSocket(plain, null, true)) {
                    socket.setEnabledProtocols(new String[] {"TLSv1.2"});
                    socket.setWantClientAuth(true);
                    socket.startHandshake();
                }
            } catch (IOException expected) {
                // A probe hangs up in the middle of the handshake.
            }
        }
    }

    /** Each handshake shows what is loaded then. It names each distinct CA of ca.crt and of the tenants' file. */
    private SSLContext tls() {
        ClassLoader loader = getClass().getClassLoader();
        KeyManager keys = (KeyManager) Proxy.newProxyInstance(
                loader,
                new Class<?>[] {X509KeyManager.class},
                (proxy, method, arguments) -> method.invoke(
                        new IdentityKeyManager(new CertifiedKey(
                                Io.read(admin.path("loaded/node.crt")),
                                Secret.of(Io.read(admin.path("loaded/node.key"))))),
                        arguments));
        TrustManager pool = (TrustManager) Proxy.newProxyInstance(
                loader,
                new Class<?>[] {X509TrustManager.class},
                (proxy, method, arguments) -> Stream.of("ca.crt", "ca-client-tenant.crt")
                        .flatMap(name -> certificates("loaded/" + name).stream())
                        .distinct()
                        .map(each -> each.standard().orElseThrow())
                        .toArray(X509Certificate[]::new));
        return Io.get(() -> {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[] {keys}, new TrustManager[] {pool}, null);
            return context;
        });
    }
}
