package dev.keyturn.token.edit;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.host.Host;
import dev.keyturn.host.HostLogin;
import dev.keyturn.host.TokenTraces;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.journal.Delivery;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** A file with a token's secret, and the right of other users to read it. */
record SharedFile(ConsulCluster cluster, Delivery place, Secret secret) {
    /** Returns whether every user can read it now. It blocks on a process that seems to rely on that. */
    boolean check(PlanFindings findings) {
        try {
            TokenTraces.Salt salt = TokenTraces.Salt.random();
            TokenTraces traces = TokenTraces.search(host(), salt, List.of(path()));
            Optional<TokenTraces.TracedFile> file = find(traces, salt);
            if (file.isEmpty()) {
                findings.block(
                        ErrorCode.HOLDER_LACKS_SECRET, place.holder() + " does not have this token", "check its name");
                return false;
            }
            TokenTraces.Owner owner = file.get().owner();
            traces.processes().stream()
                    .filter(process -> file.get().readableByAll() && mayRead(process))
                    .filter(process -> !Set.copyOf(List.of("0", owner.user()))
                                    .contains(process.owner().user())
                            && !process.owner().group().equals(owner.group()))
                    .forEach(process -> findings.block(
                            ErrorCode.READER_LOCKED_OUT,
                            process.program() + " (process " + process.pid() + ") reads " + place.holder()
                                    + ", and has neither its owner nor its group",
                            "give the file that process's group first"));
            if (file.get().readableByAll()) {
                findings.warn("A program that is not running now, and has neither the owner nor the group of "
                        + place.holder() + ", will be unable to read it.");
            }
            return file.get().readableByAll();
        } catch (KeyturnException e) {
            findings.blockOnHost(place.holder().toString(), e);
            return false;
        }
    }

    /** A file that has the secret no longer may have any other by now, and is not opened to all again. */
    void setReadable(boolean readable, Duration limit) {
        TokenTraces.Salt salt = TokenTraces.Salt.random();
        if (!readable
                || find(TokenTraces.search(host(), salt, List.of(path())), salt).isPresent()) {
            String command = PlainText.shellLine(List.of("chmod", readable ? "o+r" : "o-r", path()));
            host().run(command, Map.of(), Secret.of(""), limit, Cancellation.never())
                    .require(command, ErrorCode.FILE_UNWRITABLE);
        }
    }
    /** A program reads its own folder unasked, such as /etc/nomad.d, and an agent whatever is in its configuration. */
    private boolean mayRead(TokenTraces.TracedProcess process) {
        boolean ofAgent = process.program().startsWith("consul")
                && place.node() != null
                && new AgentDisk(cluster, node()).configuration().all().containsKey(path());
        String name =
                process.program().startsWith("python") ? process.unit().replaceFirst("@.*", "") : process.program();
        return ofAgent
                || process.files().contains(path())
                || (!name.isEmpty()
                        && Pattern.compile("/" + Pattern.quote(name) + "([./]|$)")
                                .matcher(path())
                                .find());
    }

    private Optional<TokenTraces.TracedFile> find(TokenTraces traces, TokenTraces.Salt salt) {
        return traces.files().stream()
                .filter(file ->
                        file.path().equals(path()) && !Collections.disjoint(file.hashes(), salt.hashesOf(secret)))
                .findFirst();
    }

    private String path() {
        return place.holder().argument();
    }

    private Host host() {
        if (place.node() == null) {
            return cluster.hosts().hosts().open(new HostLogin(null, false));
        }
        return cluster.hosts().open(node());
    }

    private Node node() {
        return cluster.nodes().stream()
                .filter(node -> node.id().equals(place.node()))
                .findFirst()
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.NODE_GONE,
                        "the node of " + place.holder() + " is no longer a member of the cluster",
                        "forget this edit"));
    }
}
