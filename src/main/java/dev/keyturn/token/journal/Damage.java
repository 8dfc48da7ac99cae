package dev.keyturn.token.journal;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.PlainText;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.token.holder.Holder;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Something that broke during a trial.
 *
 * @param keys what a later trial passes over if the administrator declares this unrelated
 * @param missed the holders that would mend it, where Keyturn can tell
 */
public record Damage(Set<String> keys, String words, List<Holder> missed) {
    public Damage(String key, String words) {
        this(Set.of(key), words, List.of());
    }

    /** Describes a service or check that cannot do without the token. */
    public static Damage of(String node, Registration registration, String evidence) {
        return new Damage(
                keysOf(node, registration.parts()),
                registration.words() + " on " + node + " " + evidence,
                List.of(registration.isEsm() ? Holder.restartOfEsm(node) : Holder.services(node)));
    }

    public static Set<String> keysOf(String node, Collection<String> parts) {
        return parts.stream().map(part -> logKey(node, part)).collect(toSet());
    }

    /** Returns the key of whatever that agent logs about one subject. Journals store these keys. */
    public static String logKey(String node, String subject) {
        return "log " + node + " " + subject;
    }

    public static String senderKey(String node, String address) {
        return logKey(node, "from " + address);
    }

    /** Returns, for the key of a request, that of all requests from its address. */
    static Optional<String> senderKeyOf(String key) {
        return Optional.of(key.replaceFirst("^(log .+) [A-Z]+ /v1/.* (from \\S+)$", "$1 $2"))
                .filter(sender -> !sender.equals(key));
    }

    public static String inWords(List<Damage> damage) {
        return PlainText.few(damage, Damage::words);
    }
}
