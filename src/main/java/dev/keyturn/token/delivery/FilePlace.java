package dev.keyturn.token.delivery;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.host.Host;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.SecretContent;
import dev.keyturn.token.journal.RotationContext;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A file on a node or on this workstation. */
final class FilePlace extends ContentPlace {
    private static final int LOCKS = 64;

    private final RotationContext around;
    private final @Nullable NodeTarget target;
    private final String path;

    /** The target is null for this workstation. */
    FilePlace(RotationContext around, @Nullable NodeTarget target, String path) {
        super(
                target == null ? path : path + " on " + target.name(),
                ErrorCode.FILE_MISSING,
                ErrorCode.FILE_LACKS_SECRET);
        this.around = around;
        this.target = target;
        this.path = path;
    }

    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        Host.Seen seen;
        try {
            seen = look();
        } catch (KeyturnException e) {
            findings.add(
                    target == null
                            ? new Blocker(ErrorCode.FILE_UNUSABLE, e.getMessage(), e.hint())
                            : Blocker.ofHost(target.name(), e));
            return;
        }
        checkContent(seen.content(), outgoing.secret(), incoming, findings);
        byte[] bytes = seen.content().orElse(new byte[0]);
        findings.inServerConfiguration = new SecretContent(bytes).namesAsInitialManagement(outgoing.secret());
        if (target != null) {
            String node = target.name();
            slotsSetBy(bytes, target).forEach((slot, token) -> {
                if (!token.isEmpty() && (token.equals(outgoing.secret()) || token.equals(incoming))) {
                    findings.configured.add(Holder.agent(node, slot));
                }
            });
        }
        seen.obstacle()
                .ifPresent(obstacle -> findings.block(
                        ErrorCode.FILE_UNUSABLE,
                        name + " cannot be written: " + obstacle,
                        target == null
                                ? "fix that, or place the secret through a run or manual holder"
                                : "fix that, or give that host sudo"));
    }

    /** A file that lies among the agent's counts only as far as the agent loads it, and no later one overrides it. */
    private Map<AgentSlot, Secret> slotsSetBy(byte[] content, NodeTarget node) {
        Map<AgentSlot, Secret> written =
                AgentConfig.scan(InputFiles.text(content)).slots();
        if (written.isEmpty()) {
            return written;
        }
        try {
            AgentDisk.Configuration configuration = node.disk().configuration();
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
        return look().content();
    }

    @Override
    boolean update(Function<Optional<byte[]>, Optional<byte[]>> change) {
        // Several nodes may share a machine. This workstation has one lock for all its holders.
        Object remote = target == null ? null : target.host().login().ssh();
        try (FileLease lock = lock(around, remote == null ? "" : "-" + Math.floorMod(remote.hashCode(), LOCKS))) {
            Host.Seen seen = look();
            return change.apply(seen.content())
                    .map(content -> target == null
                            ? around.workstation().files().replace(seen, content)
                            : target.host().replace(seen, content))
                    .orElse(true);
        }
    }

    private Host.Seen look() {
        return target == null
                ? around.workstation().files().read(Path.of(path))
                : target.host().read(path);
    }

    /** Two rotations may change different tokens in one file. */
    static FileLease lock(RotationContext around, String machine) {
        return FileLease.acquire(
                        around.preferences().folder().lockFile("files" + machine),
                        around.pace().patience())
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.FILE_BUSY, "another Keyturn is still writing a file", "try again"));
    }
}
