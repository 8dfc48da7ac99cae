package dev.keyturn.ui.common;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Puts plain words in place of the holders' syntax, in a message that was worded for the terminal. */
public final class HolderPhrases {
    /** Matches a holder with no space in it, unless it is quoted or follows a flag. */
    private static final Pattern ONE_WORD = Pattern.compile(
            "(?<![\\w/@'\"-])(?<!--to |--also )(?:agent|services|file|restart|process|kv|query|store|config)[@:]\\S+?(?=[.,;:)]*(?:\\s|$))");

    /** Matches the start of a holder whose end cannot be told. */
    private static final Pattern OPEN_ENDED =
            Pattern.compile("(?<![\\w/@'\"-])(?<!--to |--also )(?:manual|run(?:@([^\\s:]+))?):(?=\\S)");

    private HolderPhrases() {}

    public static String sentence(String message, Collection<Holder> holders) {
        return Texts.sentence(within(message, holders));
    }

    /** The holders are those that the text may name. Knowing one helps where it has a space in it. */
    public static String within(String text, Collection<Holder> holders) {
        // The longest goes first, since one holder may be the beginning of another.
        Map<String, Holder> named = new TreeMap<>(Comparator.<String>reverseOrder());
        holders.stream()
                .filter(each -> isOpenEnded(each) && text.contains(each.toString()))
                .forEach(each -> named.put(each.toString(), each));
        if (named.isEmpty()) {
            return within(text);
        }
        String any = named.keySet().stream()
                .map(Pattern::quote)
                .collect(Collectors.joining("|", "(", ")(?![\\w/-]|[:.,]\\w)"));
        return within(Pattern.compile(any)
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(phrase(requireNonNull(named.get(found.group()))))));
    }

    public static String within(String text) {
        String plain =
                ONE_WORD.matcher(text).replaceAll(found -> Matcher.quoteReplacement(phraseOrSame(found.group())));
        return OPEN_ENDED.matcher(plain).replaceAll(found -> Matcher.quoteReplacement(openingOf(found)));
    }

    public static List<NotChecked> within(List<NotChecked> gaps, Collection<Holder> holders) {
        return NotChecked.summarised(gaps).stream()
                .map(each -> new NotChecked(within(each.source(), holders), within(each.message(), holders)))
                .toList();
    }

    /** Adds the holder's nodes to the words for what it is. */
    public static String on(Holder holder, String what) {
        return holder.nodes().isEmpty()
                ? what
                : Texts.get("picture.on", what, Texts.few(holder.nodes(), NodePattern::text));
    }

    private static boolean isOpenEnded(Holder holder) {
        return holder.kind() == Holder.Kind.RUN
                || holder.kind() == Holder.Kind.MANUAL
                || holder.argument().contains(" ");
    }
    /** What only looks like a holder, such as the right {@code agent:read}, stays as it is. */
    private static String phraseOrSame(String word) {
        try {
            Holder holder = Holder.parse(word);
            return holder.toString().equals(word) ? phrase(holder) : word;
        } catch (BadInputException e) {
            return word;
        }
    }

    private static String openingOf(MatchResult start) {
        if (start.group().startsWith("manual")) {
            return "";
        }
        return (start.group(1) == null
                        ? Texts.get("phrase.run.start")
                        : Texts.get("phrase.run.start.on", start.group(1)))
                + " ";
    }

    private static String phrase(Holder holder) {
        return on(
                holder,
                Texts.get(
                        "phrase." + holder.kind().word(),
                        holder instanceof AgentHolder ? holder.argument().replace('_', ' ') : holder.argument()));
    }
}
