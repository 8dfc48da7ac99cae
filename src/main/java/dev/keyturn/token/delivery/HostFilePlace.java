package dev.keyturn.token.delivery;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.host.Host;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.SecretContent;
import dev.keyturn.token.journal.RotationContext;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A file on a node. */
final class HostFilePlace extends ContentPlace {
    private static final int LOCKS = 64;

    private final RotationContext around;
    private final NodeTarget target;
    private final String path;

    HostFilePlace(RotationContext around, NodeTarget target, String path) {
        super(path + " on " + target.name(), ErrorCode.FILE_MISSING, ErrorCode.FILE_LACKS_SECRET);
        this.around = around;
        this.target = target;
        this.path = path;
    }

    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        Host.Seen seen;
        try {
            seen = target.host().read(path);
        } catch (KeyturnException e) {
            findings.blockOnHost(target.name(), e);
            return;
        }
        String name = path + " on " + target.name();
        checkContent(seen.content(), outgoing.secret(), incoming, findings);
        seen.content().ifPresent(bytes -> {
            findings.inServerConfiguration = new SecretContent(bytes).namesAsInitialManagement(outgoing.secret());
            slotsSetBy(bytes).forEach((slot, token) -> {
                if (!token.isEmpty() && (token.equals(outgoing.secret()) || token.equals(incoming))) {
                    findings.configured.add(Holder.agent(target.name(), slot));
                }
            });
        });
        seen.obstacle()
                .ifPresent(obstacle -> findings.block(
                        ErrorCode.FILE_UNUSABLE,
                        name + " cannot be written: " + obstacle,
                        "fix that, or give that host sudo"));
    }

    /** A file that lies among the agent's counts only as far as the agent loads it, and no later one overrides it. */
    private Map<AgentSlot, Secret> slotsSetBy(byte[] content) {
        Map<AgentSlot, Secret> written =
                AgentConfig.scan(InputFiles.text(content)).slots();
        if (written.isEmpty()) {
            return written;
        }
        try {
            AgentDisk.Configuration configuration = target.disk().configuration();
            return configuration.all().containsKey(path)
                    ? configuration
                            .own()
                            .getOrDefault(path, AgentConfig.scan(""))
                            .slots()
                    : written;
        } catch (KeyturnException e) {
            // Without the agent's data directory, the file is taken at its word.
            return written;
        }
    }

    @Override
    Optional<byte[]> read() {
        return target.host().read(path).content();
    }

    @Override
    boolean update(Function<Optional<byte[]>, Optional<byte[]>> change) {
        Host host = target.host();
        // Several nodes may share a machine, and two rotations a file. This workstation has one lock for all its
        // holders.
        String machine = host.login().ssh() == null
                ? ""
                : "-" + Math.floorMod(host.login().ssh().hashCode(), LOCKS);
        try (FileLease lock = FilePlace.lock(around, machine)) {
            Host.Seen seen = host.read(path);
            return change.apply(seen.content())
                    .map(content -> host.replace(seen, content))
                    .orElse(true);
        }
    }
}
