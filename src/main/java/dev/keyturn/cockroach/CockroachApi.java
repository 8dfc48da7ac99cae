package dev.keyturn.cockroach;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputLimit;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.http.HttpPeer;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.net.tls.PeerCheck;
import dev.keyturn.net.tls.TrustedRoots;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Calls to one node's HTTP port, and there to the system virtual cluster. An empty cookie sends none. */
public record CockroachApi(HttpPeer peer) {

    private static final String NOT_THE_SQL_PORT = "give the HTTP port, often 8080, and not the SQL port";
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Set<String> DECOMMISSIONED = Set.of("5", "NODE_STATUS_DECOMMISSIONED");

    /** The port must chain to the CA and carry the expected name. */
    public static PeerCheck check(TrustedRoots roots, Endpoint endpoint, @Nullable String serverName) {
        return chain -> {
            try {
                roots.verify(chain, endpoint.authority());
            } catch (ConnectionException e) {
                throw e.code() == ErrorCode.UNKNOWN_CA
                        ? new ConnectionException(
                                e.code(),
                                e.getMessage(),
                                "give the nodes' ca.crt or, where they have a ui.crt, the CA of that",
                                chain)
                        : e;
            }
            TrustedRoots.requireName(chain, endpoint, serverName);
        };
    }

    public Endpoint endpoint() {
        return peer.endpoint();
    }

    public NodeMetrics gauges() {
        HttpPeer.Reply reply = send(request("_status/vars", Secret.of("")));
        int health =
                reply.status() == 404 ? send(request("health", Secret.of(""))).status() : 0;
        if (health == 503) {
            throw new KeyturnException(
                    ErrorCode.NOT_JOINED,
                    endpoint().authority() + " runs, but has not found its cluster since it started",
                    "its peers may be down, or a certificate may have expired ('keyturn cert scan')");
        }
        if (health == 200) {
            throw new KeyturnException(
                    ErrorCode.NOT_INITIALISED,
                    endpoint().authority() + " belongs to no cluster yet",
                    "run 'cockroach init' first");
        }
        NodeMetrics gauges = NodeMetrics.parse(new String(reply.body(), UTF_8));
        if (reply.status() != 200 || (gauges.nodeId() == 0 && gauges.expiries().isEmpty())) {
            throw notCockroach();
        }
        return gauges;
    }

    public boolean isReady() {
        HttpUrl url = peer.url()
                .addPathSegment("health")
                .addQueryParameter("ready", "1")
                .build();
        return send(request("health", Secret.of("")).url(url)).status() == 200;
    }

    /**
     * Returns whether the node has joined its cluster, and yet cannot reach its own API. It dials that with the certificate that it
     * started with, which no reload replaces.
     */
    public boolean hasStaleGateway() {
        return send(request("health", Secret.of(""))).status() == 503 && gauges().liveNodes() > 0;
    }
    /** Starts a session, and returns its cookie. */
    public Secret login(String user, Secret password) {
        byte[] body = JSON.createObjectNode()
                .put("username", user)
                .put("password", password.reveal())
                .toString()
                .getBytes(UTF_8);
        HttpPeer.Reply reply = send(request("login", Secret.of("")).post(RequestBody.create(body)));
        if (reply.status() == 200) {
            return CookieText.setBy(peer.url().addPathSegment("login").build(), reply.headers())
                    .orElseThrow(() -> failure("login", reply, "it set no session cookie"));
        }
        String message = message(reply, password);
        if (reply.status() >= 500) {
            throw failure("login", reply, message);
        }
        throw new KeyturnException(
                ErrorCode.LOGIN_REFUSED,
                endpoint().authority() + " refused the password of " + user + (message.isEmpty() ? "" : ": " + message),
                "check both; a user without a password, as root often is, needs a cookie (--cookie-file F)");
    }

    public void logout(Secret cookie) {
        send(request("logout", cookie));
    }

    /** Returns the nodes, with dead ones but without those that have been decommissioned. */
    public List<CockroachNode> nodes(Secret cookie) {
        JsonNode reply = get("_status/nodes", cookie);
        JsonNode liveness = reply.has("livenessByNodeId") ? reply.path("livenessByNodeId") : liveness(cookie);
        return reply.path("nodes")
                .valueStream()
                .map(CockroachNode::of)
                .filter(node -> !DECOMMISSIONED.contains(
                        liveness.path(Integer.toString(node.id())).asText()))
                .sorted(Comparator.comparingInt(CockroachNode::id))
                .toList();
    }

    /** Returns the certificates that a node has loaded. The request is relayed to that node. */
    public List<LoadedCertFile> certificates(int node, Secret cookie) {
        return get("_status/certificates/" + node, cookie)
                .path("certificates")
                .valueStream()
                .flatMap(each -> LoadedCertFile.of(each).stream())
                .toList();
    }

    private JsonNode liveness(Secret cookie) {
        try {
            return get("_admin/v1/liveness", cookie).path("statuses");
        } catch (KeyturnException e) {
            return MissingNode.getInstance();
        }
    }

    private JsonNode get(String path, Secret cookie) {
        HttpPeer.Reply reply = send(request(path, cookie));
        if (reply.status() == 401) {
            requireSystemSession(cookie);
            throw new KeyturnException(
                    ErrorCode.LOGIN_REFUSED,
                    endpoint().authority() + " does not accept the cookie, which may have expired",
                    "make one with 'cockroach auth-session login root --only-cookie --expire-after=720h', and save it (keyturn cluster update --cookie-file F)");
        }
        JsonNode json;
        try {
            json = JSON.readTree(reply.body());
        } catch (IOException e) {
            throw notCockroach();
        }
        if (reply.status() == 200) {
            return json;
        }
        // A missing right, an unknown node and a dead one all get status 500.
        String message = message(reply, cookie);
        throw reply.status() == 403 || message.contains("privilege") || message.contains("permission")
                ? new KeyturnException(
                        ErrorCode.PERMISSION_DENIED,
                        "the user may not read /" + path,
                        "sign in as an admin, or as a user with VIEWCLUSTERMETADATA")
                : failure(path, reply, message);
    }

    private void requireSystemSession(Secret cookie) {
        List<String> clusters = CookieText.virtualClusters(cookie);
        if (!clusters.isEmpty() && !clusters.contains(CookieText.SYSTEM)) {
            throw new KeyturnException(
                    ErrorCode.LOGIN_REFUSED,
                    "the login holds only for a virtual cluster, and the nodes belong to the system's",
                    "sign in as a user of the virtual cluster 'system'");
        }
    }

    /** Returns what an error reply says, if anything. A refused login has an object for each virtual cluster, and the first counts. */
    private static String message(HttpPeer.Reply reply, Secret sent) {
        try {
            String message = JSON.readTree(reply.body()).path("message").asText("");
            return PlainText.shorten(PlainText.line(sent.hideIn(message)), 200);
        } catch (IOException e) {
            return "";
        }
    }

    private KeyturnException failure(String path, HttpPeer.Reply reply, String message) {
        return new KeyturnException(
                ErrorCode.COCKROACH_ERROR,
                endpoint().authority() + " answered /" + path + " with " + reply.status()
                        + (message.isEmpty() ? "" : ": " + message),
                "");
    }

    private Request.Builder request(String path, Secret cookie) {
        Request.Builder request = new Request.Builder()
                .url(peer.url().addPathSegments(path).build())
                .header("User-Agent", "keyturn")
                .header("X-Cockroach-Tenant", CookieText.SYSTEM);
        return cookie.isEmpty() ? request : request.header("Cookie", CookieText.header(cookie));
    }

    private HttpPeer.Reply send(Request.Builder request) {
        try {
            return peer.send(request.build(), InputLimit.REPLY.bytes());
        } catch (ConnectionException e) {
            // Only the port for SQL and RPC asks for one.
            throw e.code() == ErrorCode.CLIENT_CERTIFICATE_WANTED
                    ? new ConnectionException(
                            e.code(), e.getMessage() + ", as the SQL port does", NOT_THE_SQL_PORT, e.chain())
                    : e;
        }
    }

    private KeyturnException notCockroach() {
        return new KeyturnException(
                ErrorCode.NOT_COCKROACH,
                endpoint().authority() + " does not answer as CockroachDB does",
                NOT_THE_SQL_PORT);
    }
}
