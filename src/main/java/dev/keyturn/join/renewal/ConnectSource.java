package dev.keyturn.join.renewal;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Futures;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulHttp;
import dev.keyturn.consul.tls.ConnectApi;
import dev.keyturn.consul.tls.ConsulTlsChecks;
import dev.keyturn.net.http.HttpClientFactory;
import dev.keyturn.net.http.HttpPeer;
import dev.keyturn.net.tls.PeerCheck;
import dev.keyturn.net.tls.TrustedRoots;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.x509.Cert;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Follows a service's certificate from Consul's Connect CA. The agent decides when it is renewed. */
public final class ConnectSource implements CertificateSource {
    /** The wait is short, because an agent whose index has stepped back answers only when the wait is over. */
    private static final Duration WAIT = Duration.ofSeconds(4);

    private static final Duration BETWEEN_CALLS = Duration.ofMillis(250);
    private static final Duration BETWEEN_ROOTS = Duration.ofSeconds(10);

    private final ConnectAgent agent;
    private final String service;
    private final VersionedFolder files;
    private final Duration timeout;
    private final Clock clock;
    private @Nullable Connection connection;
    private long index;
    private List<Cert> roots = List.of();
    private Deadline nextRoots = Deadline.after(Duration.ZERO);

    private record Connection(ConnectAgent.Access access, HttpClientFactory dialer, ConnectApi api) {}

    public ConnectSource(
            OutputFolder folder,
            String service,
            ConnectAgent agent,
            Duration timeout,
            Clock clock,
            WriteObserver writes) {
        if (!service.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,127}")) {
            throw new BadInputException(
                    "'" + service + "' is not a service's name", "use letters, digits, dots, hyphens and underscores");
        }
        this.agent = agent;
        this.service = service;
        this.files = new VersionedFolder(folder, service, writes);
        this.timeout = timeout;
        this.clock = clock;
        agent.read();
        files.requireOwn();
    }

    @Override
    public String name() {
        return "connect-" + service;
    }

    @Override
    public Optional<Cert> current() {
        return files.leaf();
    }

    /** After the first call it waits for a change. What counts is the certificate, never the index. */
    @Override
    public Optional<Update> fetch(boolean force, Cancellation cancellation) {
        ConnectApi api = connect();
        long after = index;
        index = 0;
        CompletableFuture<ConnectApi.Leaf> call = Futures.start("leaf", () -> api.leaf(service, after, WAIT));
        cancellation.waitUntil(WAIT.plus(timeout).multipliedBy(2), call::isDone);
        ConnectApi.Leaf leaf;
        try {
            leaf = call.join();
            if (after != leaf.index() || nextRoots.hasPassed()) {
                roots = api.serversRoots().anchors();
                nextRoots = Deadline.after(BETWEEN_ROOTS);
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof KeyturnException failure ? reworded(failure) : e;
        }
        Cert checked = check(leaf.identity());
        index = leaf.index();
        Comparator<Cert> byAge = Comparator.comparing(Cert::notBefore).thenComparing(Cert::sha256);
        String bundle =
                Certificates.join(roots.stream().sorted(byAge.reversed()).toList());
        Secret chain = Secret.of(leaf.identity().chainPem());
        Map<String, Secret> next = Map.of(
                VersionedFolder.CERTIFICATE, chain, "key.pem", leaf.identity().keyPem(), "ca.pem", Secret.of(bundle));
        return files.holds(next) ? Optional.empty() : Optional.of(new Update(checked, () -> files.switchTo(next)));
    }

    @Override
    public void awaitChange(Cancellation cancellation) {
        cancellation.pause(BETWEEN_CALLS);
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.dialer.close();
        }
    }

    private ConnectApi connect() {
        ConnectAgent.Access access = agent.read();
        if (connection == null || !connection.access.equals(access)) {
            close();
            HttpClientFactory dialer = new HttpClientFactory(access.identity(), timeout.plus(WAIT));
            PeerCheck check =
                    ConsulTlsChecks.namedAddress(TrustedRoots.of(access.roots()), agent.address(), agent.serverName());
            HttpPeer peer = dialer.peer(agent.address(), agent.serverName(), check, null);
            ConnectApi api = new ConnectApi(new ConsulHttp(peer, access::token, WriteObserver.logging()));
            connection = new Connection(access, dialer, api);
            index = 0;
        }
        return connection.api;
    }

    private KeyturnException reworded(KeyturnException failure) {
        if (!(failure instanceof ConsulException consul) || !(consul.isDenied() || consul.isTokenNotFound())) {
            return failure;
        }
        String refusal = consul.isDenied() ? " gives no certificate for " + service + " to" : " does not know";
        String message = agent.address().authority() + refusal + " the token in " + agent.tokenFile();
        return new KeyturnException(
                failure.code(), message, "it needs a live token with service:write on " + service, failure);
    }

    private Cert check(CertifiedKey identity) {
        CertifiedKey paired = CertifiedKey.of(
                CertificateFile.read(identity.chainPem(), "Consul's reply"),
                CertificateFile.read(identity.keyPem().utf8(), "Consul's reply"));
        List<Cert> chain = Certificates.split(paired.chainPem());
        Cert leaf = chain.get(0);

        if (leaf.extensions().uris().stream().noneMatch(uri -> uri.endsWith("/svc/" + service))
                || !CertificateSource.verifies(chain, roots, clock.instant())) {
            throw new KeyturnException(
                    ErrorCode.SIGNED_WRONGLY,
                    "the agent's certificate for " + service + " does not verify by the servers' roots",
                    "after a snapshot restore, an agent may take ten minutes to make another; a restart of it is quicker");
        }
        return leaf;
    }
}
