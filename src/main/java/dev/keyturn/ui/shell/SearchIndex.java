package dev.keyturn.ui.shell;

import static java.util.stream.Collectors.joining;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.ghost.GhostCounts;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.inventory.ItemDetails;
import dev.keyturn.ui.inventory.ItemTexts;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;

/** Holds everything that the views list, of all clusters, as it stood when the search was opened. It may be asked on any thread. */
final class SearchIndex {
    private static final int MOST_OF_A_KIND = 20;

    private final ViewContext desk;
    private final ShellController shell;
    private final Pages pages;
    private final List<Action> actions;
    private final List<String> clusters;
    private final Inventory inventory;
    private final List<FollowedProcedure> procedures;
    private final List<JoinRecord> joins;
    private final GhostCounts ghosts;
    private final List<Activity.Entry> activity;
    private final Instant now;

    /** A hit is something found. It must be opened on the FX thread. */
    record Hit(Ikon icon, String kind, String title, String detail, Runnable open) {
        String words() {
            return title + "\n" + detail;
        }
    }

    SearchIndex(ViewContext desk, ShellController shell, Pages pages, List<Action> actions) {
        Session session = desk.session();
        this.desk = desk;
        this.shell = shell;
        this.pages = pages;
        this.actions = actions.stream()
                .filter(action ->
                        action.available().getAsBoolean() && !action.text().equals(Texts.get("menu.search")))
                .toList();
        this.clusters = session.clusterNames();
        this.inventory = pages.inventory.inventory.get();
        this.procedures = session.procedures.get();
        this.joins = session.joinTokens.get();
        this.ghosts = session.ghosts.get();
        this.activity = session.activity.get();
        this.now = session.now();
    }

    /** Returns only the commands and the clusters if there are no words. The tokens are those that have been listed so far, by cluster. */
    List<Hit> find(String words, Map<String, List<ListedToken>> tokens) {
        Predicate<String> search = ListedToken.search(words);
        Predicate<Hit> matches = hit -> search.test(hit.words().toLowerCase(Locale.ROOT));
        List<Stream<Hit>> kinds =
                new ArrayList<>(List.of(clusters().filter(matches), commands().filter(matches)));
        if (words.isBlank()) {
            return kinds.stream().flatMap(kind -> kind).toList();
        }
        tokens.forEach((cluster, all) -> kinds.add(
                all.stream().filter(token -> search.test(token.searchText())).map(token -> hit(cluster, token))));
        kinds.add(inventory.items().stream()
                .filter(item -> item.kind() != InventoryItem.Kind.TOKEN)
                .filter(ItemFilter.containing(words))
                .map(this::hit));
        kinds.addAll(List.of(
                rotations().filter(matches),
                ghosts().filter(matches),
                joins().filter(matches),
                activity().filter(matches)));
        return kinds.stream().flatMap(kind -> kind.limit(MOST_OF_A_KIND)).toList();
    }

    private Stream<Hit> commands() {
        return actions.stream()
                .map(action -> new Hit(
                        Feather.CHEVRON_RIGHT,
                        Texts.get("search.command"),
                        action.text(),
                        action.keysInWords(),
                        action.run()));
    }

    private Stream<Hit> clusters() {
        return clusters.stream()
                .map(name -> new Hit(
                        Feather.SERVER,
                        Texts.get("settings.cluster"),
                        name,
                        "",
                        () -> desk.session().choose(name)));
    }

    private Hit hit(String cluster, ListedToken token) {
        return new Hit(
                Page.TOKENS.icon,
                Texts.get("search.token"),
                token.token().title(),
                details(cluster, token.accessor()),
                () -> shell.showToken(cluster, token.accessor()));
    }

    private Hit hit(InventoryItem item) {
        return new Hit(
                ItemTexts.icon(item),
                Texts.of("item.kind", item.kind()),
                item.name(),
                details(ItemTexts.where(item), Texts.get("search.ends", ItemTexts.left(item.end(), now))),
                () -> ItemDetails.open(desk, inventory, item));
    }

    private Stream<Hit> rotations() {
        return procedures.stream()
                .map(each -> new Hit(
                        Page.ROTATIONS.icon,
                        Texts.get("search.rotation"),
                        each.title(),
                        details(
                                each.cluster(),
                                each.id(),
                                PlainText.time(each.status().started())),
                        () -> shell.showRotation(each.cluster(), each.id())));
    }

    private Stream<Hit> ghosts() {
        return clusters.stream()
                .flatMap(cluster -> ghosts.of(cluster).stream()
                        .flatMap(last -> last.ghosts().stream()
                                .map(ghost -> new Hit(
                                        Page.SERVICES.icon,
                                        Texts.get("search.ghost"),
                                        ghost,
                                        details(cluster, PlainText.time(last.time())),
                                        () -> shell.show(cluster, Page.SERVICES)))));
    }

    private Stream<Hit> joins() {
        return joins.stream()
                .map(token -> new Hit(
                        Page.JOIN.icon,
                        Texts.get("search.join"),
                        token.title(),
                        details(token.cluster(), token.id(), token.state(now).word()),
                        () -> {
                            shell.show(token.cluster(), Page.JOIN);
                            pages.join.select(token.id());
                        }));
    }

    private Stream<Hit> activity() {
        return activity.stream()
                .map(entry -> new Hit(
                        Page.ACTIVITY.icon,
                        Page.ACTIVITY.title(),
                        entry.message(),
                        details(entry.cluster(), PlainText.time(entry.time())),
                        () -> {
                            shell.show(
                                    entry.cluster() != null && clusters.contains(entry.cluster())
                                            ? entry.cluster()
                                            : desk.session().cluster.get(),
                                    Page.ACTIVITY);
                            pages.activity().showOnly(entry.message());
                        }));
    }

    private static String details(@Nullable String... parts) {
        return Stream.of(parts).filter(part -> part != null && !part.isEmpty()).collect(joining(" \u00b7 "));
    }
}
