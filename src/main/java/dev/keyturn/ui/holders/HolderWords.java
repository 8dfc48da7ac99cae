package dev.keyturn.ui.holders;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.Status;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.ui.common.Texts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names a holder without its syntax, and tokens by their titles. */
public final class HolderWords {
    private static final int MOST_PLACES = 4;

    private HolderWords() {}

    /** Returns what it is, and on which nodes. */
    public static String of(Holder holder) {
        return on(holder, what(holder, holder.argument()));
    }

    /** Returns a message for the terminal as a sentence, with plain words in place of these holders' syntax. */
    public static String sentence(String message, Collection<Holder> holders) {
        return Texts.sentence(within(message, holders));
    }

    public static String within(String text, Collection<Holder> holders) {
        // The longest goes first, since one holder may be the beginning of another.
        Map<String, Holder> named = new TreeMap<>(Comparator.<String>reverseOrder());
        holders.stream()
                .filter(each -> !each.equals(Holder.KEYTURN) && text.contains(each.toString()))
                .forEach(each -> named.put(each.toString(), each));
        if (named.isEmpty()) {
            return text;
        }
        String any = named.keySet().stream()
                .map(Pattern::quote)
                .collect(Collectors.joining("|", "(", ")(?![\\w/-]|[:.]\\w)"));
        return Pattern.compile(any)
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(phrase(requireNonNull(named.get(found.group())))));
    }

    /** Returns the holders of which a procedure's messages may speak. */
    public static List<Holder> knownTo(Status status) {
        List<Holder> holders = new ArrayList<>();
        for (Status source :
                Stream.concat(Stream.of(status), status.members().stream()).toList()) {
            Optional.ofNullable(source.pause()).ifPresent(pause -> holders.addAll(pause.missed()));
            if (source.journal() instanceof Rotation rotation) {
                rotation.deliveries().forEach(each -> holders.add(each.holder()));
                holders.addAll(rotation.terms().holders());
                holders.addAll(rotation.terms().dismissed());
            }
        }
        return holders;
    }

    /** A place that several nodes have is named once. */
    public static String ofDeliveries(List<Delivery> deliveries) {
        Map<Holder, List<NodePattern>> places = new LinkedHashMap<>();
        deliveries.forEach(each -> places.computeIfAbsent(each.holder().withNodes(List.of()), any -> new ArrayList<>())
                .addAll(each.holder().nodes()));
        return places.isEmpty()
                ? Texts.get("picture.none")
                : places.entrySet().stream()
                                .limit(MOST_PLACES)
                                .map(each -> of(each.getKey().withNodes(each.getValue())))
                                .collect(Collectors.joining("; "))
                        + (places.size() > MOST_PLACES
                                ? " " + Texts.get("item.more", places.size() - MOST_PLACES)
                                : "");
    }

    private static String phrase(Holder holder) {
        return on(
                holder,
                Texts.get(
                        "phrase." + holder.kind().word(),
                        holder instanceof AgentHolder ? holder.argument().replace('_', ' ') : holder.argument()));
    }

    private static String on(Holder holder, String what) {
        return holder.nodes().isEmpty()
                ? what
                : Texts.get("picture.on", what, Texts.few(holder.nodes(), NodePattern::text));
    }

    public static String ofTokens(List<ListedToken> tokens) {
        return Texts.few(tokens, each -> Texts.heading(each.token().title()));
    }

    static String what(Holder holder, String argument) {
        return PlainText.line(Texts.get(
                        "picture.kind." + holder.kind().word(),
                        holder instanceof AgentHolder ? argument.replace('_', ' ') : argument)
                .strip());
    }
}
