package dev.keyturn.token.inventory;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * A cluster's tokens at one moment.
 *
 * @param unchecked the datacenters whose local tokens are missing, and the namespaces and partitions whose tokens are
 */
public record TokenList(List<ListedToken> all, List<NotChecked> unchecked) {
    public static TokenList read(ConsulCluster cluster, TokenNotes notes) {
        String own = cluster.acl().self().accessor();
        List<AclToken> tokens = cluster.only("").acl().tokens();
        long anonymousIndex = tokens.stream()
                .filter(AclToken::isAnonymous)
                .mapToLong(AclToken::createIndex)
                .findFirst()
                .orElse(0);
        Duration usualLimit = notes.of(cluster.name(), TokenNotes.ALL).maxAge();
        Map<String, ListedToken> all = new LinkedHashMap<>();
        BiConsumer<Stream<AclToken>, Optional<String>> list =
                (some, datacenter) -> some.sorted(Comparator.comparingLong(AclToken::createIndex))
                        .forEach(token -> {
                            TokenNote note = notes.of(cluster.name(), token.accessor());
                            // A legacy token may have no accessor yet.
                            all.putIfAbsent(
                                    token.accessor().isEmpty() ? "#" + all.size() : token.accessor(),
                                    new ListedToken(
                                            token,
                                            note,
                                            TokenMark.of(token, note, own, datacenter.isEmpty() ? anonymousIndex : 0),
                                            datacenter.orElse(null),
                                            note.maxAge() == null ? usualLimit : note.maxAge()));
                        });
        list.accept(tokens.stream(), Optional.empty());
        List<NotChecked> unchecked = new ArrayList<>(cluster.silentDatacenters());
        for (String datacenter : cluster.datacenters().stream().skip(1).toList()) {
            try {
                list.accept(
                        cluster.only(datacenter).acl().tokens().stream().filter(AclToken::isLocal),
                        Optional.of(datacenter));
            } catch (KeyturnException e) {
                unchecked.add(new NotChecked(datacenter, "its local tokens cannot be listed: " + e.getMessage()));
            }
        }
        cluster.blindSpots().enterprise().ifPresent(unchecked::add);
        return new TokenList(List.copyOf(all.values()), unchecked);
    }

    public Optional<ListedToken> find(String accessor) {
        return all.stream().filter(each -> each.accessor().equals(accessor)).findFirst();
    }

    /** Finds one by its accessor, or by a description or a prefix of an accessor that only one token has. */
    public ListedToken choose(String typed) {
        String text = typed.strip();
        if (text.isEmpty()) {
            throw new BadInputException(
                    "no token was named", "give an accessor, its first characters, or a description");
        }
        String lower = text.toLowerCase(Locale.ROOT);
        List<ListedToken> found =
                all.stream().filter(each -> each.accessor().equals(lower)).toList();
        if (found.isEmpty()) {
            List<ListedToken> described = all.stream()
                    .filter(each -> each.token().description().strip().equals(text))
                    .toList();
            // Among thousands of tokens, some accessor starts with "db" or "ca".
            found = described.isEmpty()
                    ? all.stream()
                            .filter(each -> each.accessor().startsWith(lower))
                            .toList()
                    : described;
        }
        // What was typed may be a secret, given by mistake.
        String shown = "'" + PlainText.hideSecrets(text) + "'";
        if (found.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.UNKNOWN_TOKEN,
                    "no token has the accessor or description " + shown,
                    unchecked.isEmpty()
                            ? "'keyturn token list' shows them; a token is never named by its secret"
                            : "it may be a local token of " + unchecked.get(0).source()
                                    + ", whose tokens are not all listed: "
                                    + unchecked.get(0).message());
        }
        if (found.size() > 1) {
            throw new BadInputException(
                    shown + " fits " + found.size() + " tokens",
                    "give one accessor: "
                            + PlainText.few(
                                    found,
                                    each -> each.accessor()
                                            + each.token()
                                                    .created()
                                                    .map(time -> " (created " + PlainText.time(time) + ")")
                                                    .orElse("")));
        }
        return found.get(0);
    }
}
