package dev.keyturn.ui.tokens;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.token.search.TokenMap;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import org.kordamp.ikonli.feather.Feather;

/** Holds a token with everything that the table sorts, searches and shows worked out beforehand, off the FX thread. */
record TokenRow(
        ListedToken listed,
        String accessor,
        String title,
        String grants,
        String holders,
        Instant created,
        Instant expires,
        String searchText,
        boolean overdue,
        List<TokenMap.Entry> mapped) {
    /** The entries are the token's in the last map. */
    static TokenRow of(ListedToken listed, List<TokenMap.Entry> mapped, Instant now) {
        List<Holder> known = Stream.concat(
                        listed.holders().stream(),
                        mapped.stream()
                                .filter(entry -> entry.basis() == HolderSearch.Basis.FOUND)
                                .map(TokenMap.Entry::holder))
                .distinct()
                .toList();
        long nodes = known.stream()
                .flatMap(holder -> holder.nodes().stream())
                .distinct()
                .count();
        long places = known.stream().filter(holder -> holder.nodes().isEmpty()).count();
        String holders = Stream.of(
                        nodes == 0 ? "" : PlainText.count(nodes, "node"),
                        places == 0 ? "" : PlainText.count(places, "place"))
                .filter(part -> !part.isEmpty())
                .collect(joining(", "));
        AclToken token = listed.token();
        return new TokenRow(
                listed,
                listed.accessor(),
                PlainText.line(token.description()).strip(),
                PlainText.line(token.grants().stream().map(Grant::label).collect(joining(", "))),
                holders,
                listed.created().orElse(Instant.MIN),
                token.expires().orElse(Instant.MAX),
                mapped.isEmpty()
                        ? listed.searchText()
                        : listed.searchText() + "\n" + known.toString().toLowerCase(Locale.ROOT),
                listed.isOverdue(now),
                mapped);
    }

    boolean neverExpires() {
        return expires.equals(Instant.MAX);
    }

    String shownTitle() {
        return title.isEmpty() ? Texts.get("tokens.untitled") : title;
    }

    List<Label> badges() {
        List<Label> badges = new ArrayList<>();
        for (TokenMark mark : listed.marks()) {
            if (mark != TokenMark.MANAGEMENT || !listed.is(TokenMark.INITIAL_MANAGEMENT)) {
                badges.add(badge(mark));
            }
        }
        if (overdue) {
            badges.add(Tone.WARNING.badge(Texts.get("token.overdue"), Feather.CLOCK));
        }
        return badges;
    }

    private Label badge(TokenMark mark) {
        String word = Texts.of("mark", mark);
        String datacenter = listed.datacenter();
        return switch (mark) {
            case OWN -> Tone.INFO.badge(word, Feather.KEY);
            case INITIAL_MANAGEMENT, MANAGEMENT -> Tone.WARNING.badge(word, Feather.SHIELD);
            case RETIRED, LEGACY -> Tone.NEUTRAL.badge(word, Feather.ARCHIVE);
            case ANONYMOUS -> Tone.NEUTRAL.badge(word, Feather.USER_X);
            case LOGIN -> Tone.NEUTRAL.badge(word, Feather.LOG_IN);
            case VAULT -> Tone.NEUTRAL.badge(word, Feather.LOCK);
            case LOCAL ->
                Tone.NEUTRAL.badge(
                        datacenter == null ? word : Texts.get("mark.local.to", Texts.heading(datacenter)),
                        Feather.MAP_PIN);
        };
    }
}
