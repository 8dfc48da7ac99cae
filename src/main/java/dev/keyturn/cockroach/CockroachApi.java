package dev.keyturn.cockroach;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.net.ConnectionException;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.HttpPeer;
import dev.keyturn.net.PeerCheck;
import dev.keyturn.net.TrustedRoots;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Calls to one node's HTTP port. An empty cookie sends none. */
public final class CockroachApi {
    public static final String LOGIN_REFUSED = "login-refused";
    public static final String NOT_INITIALISED = "not-initialised";
    public static final String NOT_PERMITTED = "permission-denied";

    private static final String NOT_THE_SQL_PORT = "give the HTTP port, often 8080, and not the SQL port";
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Set<String> DECOMMISSIONED = Set.of("5", "NODE_STATUS_DECOMMISSIONED");

    private final HttpPeer peer;

    public CockroachApi(HttpPeer peer) {
        this.peer = peer;
    }

    /** The port must chain to the CA and carry the expected name. */
    public static PeerCheck check(TrustedRoots roots, Endpoint endpoint, @Nullable String serverName) {
        return chain -> {
            try {
                roots.verify(chain, endpoint.authority());
            } catch (ConnectionException e) {
                throw e.code().equals(ConnectionException.UNKNOWN_CA)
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

    public Gauges gauges() {
        HttpPeer.Reply reply = send(request("_status/vars", Secret.of("")));
        if (reply.status() == 404 && send(request("health", Secret.of(""))).status() == 200) {
            throw new KeyturnException(
                    NOT_INITIALISED,
                    endpoint().authority() + " belongs to no cluster yet",
                    "run 'cockroach init' first");
        }
        Gauges gauges = Gauges.parse(new String(reply.body(), UTF_8));
        if (reply.status() != 200 || (gauges.nodeId() == 0 && gauges.expiries().isEmpty())) {
            throw notCockroach();
        }
        return gauges;
    }

    public boolean isReady() {
        return send(new Request.Builder()
                                .url(peer.url()
                                        .addPathSegment("health")
                                        .addQueryParameter("ready", "1")
                                        .build()))
                        .status()
                == 200;
    }

    /** Starts a session, and returns its cookies. */
    public Secret login(String user, Secret password) {
        byte[] body = JSON.createObjectNode()
                .put("username", user)
                .put("password", password.reveal())
                .toString()
                .getBytes(UTF_8);
        HttpPeer.Reply reply = send(request("login", Secret.of("")).post(RequestBody.create(body)));
        if (reply.status() != 200) {
            throw new KeyturnException(
                    LOGIN_REFUSED,
                    endpoint().authority() + " refused the password of " + user,
                    "check both; root has no password, and needs a cookie (--cookie-file F)");
        }
        return CookieText.parse(String.join("\n", reply.headers().values("Set-Cookie")), "the reply to the login");
    }

    public void logout(Secret cookie) {
        send(request("logout", cookie));
    }

    /** Dead ones too, but not those that have been decommissioned. */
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

    /** Relayed to that node. */
    public List<Loaded> certificates(int node, Secret cookie) {
        return get("_status/certificates/" + node, cookie)
                .path("certificates")
                .valueStream()
                .flatMap(each -> Loaded.of(each).stream())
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
            throw new KeyturnException(
                    LOGIN_REFUSED,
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
        String message = PlainText.shorten(
                PlainText.line(cookie.hideIn(json.path("message").asText(""))), 200);
        throw reply.status() == 403 || message.contains("privilege") || message.contains("permission")
                ? new KeyturnException(
                        NOT_PERMITTED,
                        "the user may not read /" + path,
                        "sign in as an admin, or as a user with VIEWCLUSTERMETADATA")
                : new KeyturnException(
                        "cockroach-error",
                        endpoint().authority() + " answered /" + path + " with " + reply.status() + ": " + message,
                        "");
    }

    private Request.Builder request(String path, Secret cookie) {
        Request.Builder request = new Request.Builder()
                .url(peer.url().addPathSegments(path).build())
                .header("User-Agent", "keyturn");
        return cookie.isEmpty() ? request : request.header("Cookie", cookie.reveal());
    }

    private HttpPeer.Reply send(Request.Builder request) {
        try {
            return peer.send(request.build(), InputFiles.LIMIT);
        } catch (ConnectionException e) {
            // Only the port for SQL and RPC asks for one.
            throw e.code().equals(ConnectionException.CLIENT_CERTIFICATE_WANTED)
                    ? new ConnectionException(
                            e.code(), e.getMessage() + ", as the SQL port does", NOT_THE_SQL_PORT, e.chain())
                    : e;
        }
    }

    private KeyturnException notCockroach() {
        return new KeyturnException(
                "not-cockroach", endpoint().authority() + " does not answer as CockroachDB does", NOT_THE_SQL_PORT);
    }
}
