package dev.keyturn.gossip;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.host.CommandResult;
import dev.keyturn.host.Host;
import dev.keyturn.host.LocalCommand;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.SecretContent;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.stores.StoreClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One place that gets the gossip key: a file, an entry of a store, or a command.
 *
 * @param node null for one that is on none
 */
record KeyPlace(
        RotationContext around, Holder holder, @Nullable Node node) {
    /** Returns a place for each holder and, for one that names nodes, for each of those. Throws if it names none. */
    static List<KeyPlace> of(RotationContext around, List<Holder> holders, List<Node> members) {
        List<KeyPlace> places = new ArrayList<>();
        for (Holder holder : holders) {
            List<Node> named = members.stream()
                    .filter(node -> node.member().alive() && holder.names(node.id()))
                    .toList();
            if (holder.nodes().isEmpty()) {
                places.add(new KeyPlace(around, holder, null));
            } else if (named.isEmpty()) {
                throw new KeyturnException(
                        ErrorCode.UNKNOWN_NODE, "no live node matches " + holder, "correct its nodes");
            }
            named.forEach(node -> places.add(new KeyPlace(around, holder.at(node), node)));
        }
        return places;
    }

    /** Throws what would keep it from being served. A command cannot be tried without running it. */
    void check(List<Secret> keys) {
        if (holder.kind() == Holder.Kind.RUN) {
            Optional.ofNullable(node).ifPresent(each -> host().user());
        } else {
            Content content = read();
            replaced(content, keys, keys.get(0));
            content.obstacle.ifPresent(why -> {
                throw new KeyturnException(
                        ErrorCode.FILE_UNUSABLE, holder + " cannot be written: " + why, "fix that, or leave it out");
            });
        }
    }

    /** Puts the key in place of any of the others, and reads it back. A place that is blank gets the key alone. */
    Result deliver(List<Secret> others, Secret key) {
        if (holder.kind() == Holder.Kind.RUN) {
            run(key);
            return Result.DELIVERED;
        }
        Content before = read();
        byte[] next =
                replaced(before, Stream.concat(others.stream(), Stream.of(key)).toList(), key);
        if (!Arrays.equals(next, before.bytes.get())) {
            before.writing.accept(next);
        }
        if (!new SecretContent(read().bytes.get()).holds(key)) {
            throw new KeyturnException(
                    ErrorCode.OVERWRITTEN, "something else is writing " + holder, "find out what, then resume");
        }
        return Result.PROVEN;
    }

    private record Content(Supplier<byte[]> bytes, Optional<String> obstacle, Consumer<byte[]> writing) {}

    private byte[] replaced(Content content, List<Secret> keys, Secret key) {
        byte[] bytes = content.bytes.get();
        if (InputFiles.text(bytes).isBlank()) {
            return key.utf8();
        }
        if (keys.stream().noneMatch(new SecretContent(bytes)::holds)) {
            throw new KeyturnException(
                    ErrorCode.HOLDER_LACKS_SECRET,
                    holder + " has none of the cluster's gossip keys",
                    "check the path, or put the key that is in use there first");
        }
        for (Secret each : keys) {
            bytes = new SecretContent(bytes).replacing(each, key);
        }
        return bytes;
    }

    private Content read() {
        if (holder.kind() == Holder.Kind.STORE) {
            String[] parts = holder.argument().split("/", 2);
            StoreClient store = StoreClient.of(around.preferences(), parts[0], around.workstation());
            String text = store.read(parts[1]);
            return new Content(
                    () -> text.getBytes(UTF_8),
                    store.obstacle(parts[1]),
                    next -> store.write(parts[1], new String(next, UTF_8)));
        }
        Host.Seen seen = node == null
                ? around.workstation().files().read(Path.of(holder.argument()))
                : host().read(holder.argument());
        byte[] content = seen.content()
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.FILE_MISSING,
                        holder + " does not exist",
                        "check the path; an empty file gets the key alone"));
        // A write that is lost to somebody else's shows when the file is read back.
        return new Content(
                () -> content,
                seen.obstacle(),
                node == null
                        ? next -> around.workstation().files().replace(seen, next)
                        : next -> host().replace(seen, next));
    }

    private void run(Secret key) {
        if (node == null) {
            around.workstation()
                    .feed(new LocalCommand(holder.argument(), ((CommandHolder) holder).folder()), "the command", key);
        } else {
            CommandResult result = host().run(
                            holder.argument(),
                            Map.of("KEYTURN_NODE", node.member().name()),
                            key,
                            around.pace().command(),
                            Cancellation.never());
            new CommandResult(result.status(), key.hideIn(result.output()))
                    .require("the command on " + node.name(), ErrorCode.COMMAND_FAILED);
        }
    }

    private Host host() {
        return around.cluster().hosts().open(requireNonNull(node));
    }
}
